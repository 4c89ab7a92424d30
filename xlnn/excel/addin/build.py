"""The add-in file, made from the text in vba/ and the installed xlwings."""

import io
import tempfile
import zipfile
from importlib.resources import files
from pathlib import Path

from pyopenvba import ExcelFile, VBAModuleKind

from xlnn.excel.addin.bridge import bridge_class
from xlnn.files.paths import OutputFile

ADDIN = "xlnn.xlam"
RIBBON = "customUI.xml"

_RIBBON_PART = f"customUI/{RIBBON}"
_RIBBON_LINK = (
    f'<Relationship Id="xlnnRibbon" Target="{_RIBBON_PART}" '
    'Type="http://schemas.microsoft.com/office/2006/relationships/ui/extensibility"/>'
)
_PROPERTIES = (
    '<cp:coreProperties xmlns:cp="http://schemas.openxmlformats.org/package/2006/metadata/core-properties" '
    'xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>xlnn</dc:title></cp:coreProperties>'
)


def modules(python: str) -> dict[str, str]:
    """Each module's source by its file name, with the line ends that the VBA editor needs."""
    shipped = sorted(files("xlnn.vba").iterdir(), key=lambda file: file.name)
    sources = {file.name: file.read_text("ascii") for file in shipped if file.name.endswith((".bas", ".cls"))}
    sources["XlnnBridge.cls"] = bridge_class(python)
    return {name: source.replace("\n", "\r\n") for name, source in sources.items()}


def ribbon_xml() -> bytes:
    return files("xlnn.vba").joinpath(RIBBON).read_bytes()


def build(output: OutputFile, python: str) -> None:
    """Write an add-in that runs xlnn with the interpreter at `python`."""
    output.suffix_among(".xlam")
    with zipfile.ZipFile(io.BytesIO(_with_modules(modules(python)))) as plain:
        parts = {name: plain.read(name) for name in plain.namelist()}
    parts[_RIBBON_PART] = ribbon_xml()
    end = b"</Relationships>"
    parts["_rels/.rels"] = parts["_rels/.rels"].replace(end, _RIBBON_LINK.encode() + end)
    parts["docProps/core.xml"] = _PROPERTIES.encode()  # pyopenvba's empty workbook names its own author
    with output.open() as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as addin:
        for name, content in parts.items():
            addin.writestr(name, content)


def write_sources(folder: Path, python: str, force: bool) -> None:
    """Write the add-in's parts as files that the VBA editor can import."""
    contents = {name: source.encode("cp1252") for name, source in modules(python).items()}
    contents[RIBBON] = ribbon_xml()
    for name in contents:
        OutputFile(folder / name, force).check([Path(name).suffix])
    for name, content in contents.items():
        OutputFile(folder / name, force).write(content)


def _with_modules(sources: dict[str, str]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / ADDIN
        with ExcelFile.create_new(path) as book:
            project = book.vba_project()
            project.delete_module("Module1")
            for name, source in sources.items():
                kind = VBAModuleKind.standard if name.endswith(".bas") else VBAModuleKind.other
                project.add_module(Path(name).stem, source, kind=kind)
            book.save()
        return path.read_bytes()
