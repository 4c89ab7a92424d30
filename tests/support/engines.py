"""Independent spreadsheet engines: IronCalc for LAMBDAs, LibreOffice for classic formulas and pictures."""

import subprocess
import tempfile
from pathlib import Path

import ironcalc
import openpyxl

_SETTING = '<item oor:path="/org.openoffice.{}"><prop oor:name="{}"><value>{}</value></prop></item>'
RECALCULATE = ("Office.Calc/Formula/Load", "OOXMLRecalcMode", 0)
KEEP_RESULTS = ("Office.Calc/Formula/Load", "OOXMLRecalcMode", 1)
R1C1 = ("Office.Calc/Formula/Syntax", "Grammar", 2)
GERMAN = ("Setup/L10N", "ooSetupSystemLocale", "de-DE")
# Tab-separated UTF-8 in the profile's language, with formulas evaluated.
TAB_TEXT = "Text - txt - csv (StarCalc):9,34,76,1,,0,false,true,false,false,false,0,true"


def libreoffice(paths, folder, to="xlsx", settings=(RECALCULATE,), read_as=None):
    """Have LibreOffice open the files and save them in `folder`. One call for many files saves its start."""
    with tempfile.TemporaryDirectory() as profile:
        items = "".join(_SETTING.format(*setting) for setting in settings)
        (Path(profile) / "user").mkdir()
        (Path(profile) / "user" / "registrymodifications.xcu").write_text(
            f'<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
        )
        command = ["soffice", f"-env:UserInstallation={Path(profile).as_uri()}", "--headless"]
        command += [f"--infilter={read_as}"] if read_as else []
        command += ["--convert-to", to, "--outdir", folder, *paths]
        subprocess.run(command, check=True, capture_output=True, timeout=600)
    return [Path(folder) / f"{Path(path).stem}.{to.split(':')[0]}" for path in paths]


def render(workbook, folder, dpi=80):
    """The workbook's printed pages as PNG files, with its stored results."""
    [pdf] = libreoffice([workbook], folder, to="pdf", settings=[KEEP_RESULTS])
    subprocess.run(["pdftoppm", "-png", "-r", str(dpi), "-l", "12", pdf, pdf.with_suffix("")], check=True)
    return sorted(Path(folder).glob(f"{pdf.stem}-*.png"))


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

    def calculate(self):
        self.model.evaluate()

    def get(self, sheet, row, column, rows=1, columns=1):
        index = self.sheet(sheet)
        return [
            [self.model.get_cell_value(index, row + down, column + across) for across in range(columns)]
            for down in range(rows)
        ]
