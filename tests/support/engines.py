"""Independent spreadsheet engines: IronCalc and Formulon for LAMBDAs, LibreOffice for the rest."""

import re
import subprocess
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import formulon
import ironcalc
import openpyxl
from pyopenvba.apps.excel import ExcelApplication
from pyopenvba.interpreter import _values as vba

from xlnn.values import ErrorValue

_SETTING = '<item oor:path="/org.openoffice.{}"><prop oor:name="{}"><value>{}</value></prop></item>'
RECALCULATE = ("Office.Calc/Formula/Load", "OOXMLRecalcMode", 0)
KEEP_RESULTS = ("Office.Calc/Formula/Load", "OOXMLRecalcMode", 1)
R1C1 = ("Office.Calc/Formula/Syntax", "Grammar", 2)
GERMAN = ("Setup/L10N", "ooSetupSystemLocale", "de-DE")
# Tab-separated UTF-8 in the profile's language, with formulas evaluated.
TAB_TEXT = "Text - txt - csv (StarCalc):9,34,76,1,,0,false,true,false,false,false,0,true"
_CALIBRI_DIGIT_POINTS = 11 * 1038 / 2048  # a digit is 1,038 of the font's 2,048 units wide
_POINTS_IN = {"in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pt": 1}


@cache
def _profile():
    """One for each process, as LibreOffice takes seconds to set up a new one."""
    return tempfile.TemporaryDirectory()


def libreoffice(paths, folder, to="xlsx", settings=(RECALCULATE,), read_as=None):
    """Have LibreOffice open the files and save them in `folder`. One call for many files saves its start."""
    profile = Path(_profile().name)
    items = "".join(_SETTING.format(*setting) for setting in settings)
    (profile / "user").mkdir(exist_ok=True)
    (profile / "user" / "registrymodifications.xcu").write_text(
        f'<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )
    command = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless"]
    command += [f"--infilter={read_as}"] if read_as else []
    command += ["--convert-to", to, "--outdir", folder, *paths]
    subprocess.run(command, check=True, capture_output=True, timeout=600)
    return [Path(folder) / f"{Path(path).stem}.{to.split(':')[0]}" for path in paths]


def render(workbook, folder, dpi=80, recalculate=False):
    """The workbook's printed pages as PNG files."""
    [pdf] = libreoffice([workbook], folder, to="pdf", settings=[RECALCULATE if recalculate else KEEP_RESULTS])
    subprocess.run(["pdftoppm", "-png", "-r", str(dpi), "-l", "12", pdf, pdf.with_suffix("")], check=True)
    return sorted(Path(folder).glob(f"{pdf.stem}-*.png"))


def column_stretch(folder):
    """How many times wider LibreOffice lays out a column here than it would with Calibri.

    A workbook counts widths in digits of its default font. Without Calibri or its twin Carlito, they are
    the digits of whichever font stands in.
    """
    digits = 100
    book = openpyxl.Workbook()  # its default font is Calibri 11, as is xlnn's
    book.active["A1"] = 1
    book.active.column_dimensions["A"].width = digits
    book.save(Path(folder) / "stretch.xlsx")
    [flat] = libreoffice([Path(folder) / "stretch.xlsx"], folder, to="fods")
    width, unit = re.search(r'style:column-width="([\d.]+)(\w+)"', flat.read_text("utf-8")).groups()
    return float(width) * _POINTS_IN[unit] / digits / _CALIBRI_DIGIT_POINTS


def stored_rows(workbook, sheet=None):
    """The values that a workbook's sheet holds, without calculating anything."""
    book = openpyxl.load_workbook(workbook, data_only=True)
    return [list(row) for row in (book[sheet] if sheet else book.active).iter_rows(values_only=True)]


class IronCalc:
    """A workbook in IronCalc. Rows and columns count from 1."""

    def __init__(self, workbook):
        self.model = ironcalc.load_from_xlsx(str(workbook))

    def sheet(self, name):
        names = [sheet["name"] for sheet in self.model.get_worksheets_properties()]
        if name not in names:
            self.model.add_sheet(name)
            names.append(name)
        return names.index(name)

    def put(self, sheet, row, column, rows):
        """Place values. Text stays text, and an ErrorValue becomes that error."""
        index = self.sheet(sheet)
        for down, cells in enumerate(rows):
            for across, value in enumerate(cells):
                place = (index, row + down, column + across)
                if value is None:
                    self.model.clear_cell_contents(*place)
                elif isinstance(value, bool):
                    self.model.update_cell_with_bool(*place, value)
                elif isinstance(value, str):
                    self.model.update_cell_with_text(*place, value)
                elif isinstance(value, int | float):
                    self.model.update_cell_with_number(*place, float(value))
                else:
                    self.model.set_user_input(*place, f"={value}")

    def enter(self, sheet, row, column, formula):
        self.model.set_user_input(self.sheet(sheet), row, column, formula)

    def delete_row(self, sheet, row):
        self.model.delete_rows(self.sheet(sheet), row, 1)

    def calculate(self):
        self.model.evaluate()

    def get(self, sheet, row, column, rows=1, columns=1):
        index = self.sheet(sheet)
        return [
            [self.model.get_cell_value(index, row + down, column + across) for across in range(columns)]
            for down in range(rows)
        ]


class Formulon:
    """The same for Formulon, which compares text as Excel does."""

    def __init__(self, workbook):
        self.book = formulon.Workbook.load(Path(workbook).read_bytes())
        self.book.set_excel_profile_id("win-365-en_US")
        self.errors = {formulon.error_display_name(code): code for code in formulon.ErrorCode}
        for name in list(self.book.iter_defined_names()):
            if "_xlop." in name.formula:  # it cannot read a file's spelling of an optional parameter
                self.book.set_defined_name(name.name, re.sub(r"_xlop\.(\w+)", r"[\1]", name.formula))

    def sheet(self, name):
        if name not in (names := list(map(self.book.sheet_name, range(self.book.sheet_count())))):
            self.book.add_sheet(name)
        return [*names, name].index(name)

    def put(self, sheet, row, column, rows):
        book, index = self.book, self.sheet(sheet)
        setters = {bool: book.set_bool, str: book.set_text, float: book.set_number}
        for down, cells in enumerate(rows, row - 1):
            for across, value in enumerate(cells, column - 1):
                if value is None:
                    book.set_blank(index, down, across)
                elif isinstance(value, ErrorValue):
                    book.set_error(index, down, across, self.errors[value.code])
                else:
                    setters.get(type(value), book.set_number)(index, down, across, value)

    def enter(self, sheet, row, column, formula):
        self.book.set_formula(self.sheet(sheet), row - 1, column - 1, formula)

    def delete_row(self, sheet, row):
        self.book.delete_rows(self.sheet(sheet), row - 1, 1)

    def calculate(self):
        self.book.recalc()

    def get(self, sheet, row, column, rows=1, columns=1):
        def plain(down, across):
            cell = self.book.get_value(index, row - 1 + down, column - 1 + across)
            return (
                cell.to_python() if cell.error_code is None else formulon.error_display_name(cell.error_code)
            )

        index = self.sheet(sheet)
        return [[plain(down, across) for across in range(columns)] for down in range(rows)]


class PyOpenVba:
    """pyOpenVBA's calculator, which is calibrated against live Excel, also in where that adds an `@`."""

    def __init__(self, workbook):
        # It reads a dynamic array's cell as 0 from another, so they become Ctrl+Shift+Enter formulas.
        plain = Path(workbook).with_suffix(".plain.xlsx")
        with zipfile.ZipFile(workbook) as marked, zipfile.ZipFile(plain, "w") as unmarked:
            for name in marked.namelist():
                unmarked.writestr(name, marked.read(name).replace(b' cm="1"', b""))
        self.excel = ExcelApplication()
        self.book = self.excel.open_workbook(plain)

    def calculate(self):
        for page in self.book.sheets_:
            for cell in page.cells_.values():
                cell.stale = bool(cell.formula)
        self.book.vba_get("Calculate")

    def get(self, sheet, row, column, rows=1, columns=1):
        def plain(down, across):
            value = page.vba_get("Cells", [row + down, column + across]).vba_get("Value2")
            if isinstance(value, vba.VBAErrorValue):
                return "#N/A" if value.number == 2042 else f"#{value.number}"
            return None if value is vba.EMPTY else value

        page = self.book.sheet_named(sheet)
        return [[plain(down, across) for across in range(columns)] for down in range(rows)]
