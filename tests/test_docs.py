"""The docs' commands and examples run, their links lead somewhere, and they cover every option."""

import re
import shlex
import shutil
from pathlib import Path

import click
import pytest

from tests.support.flats import flats, write_csv
from xlnn import api
from xlnn.cli import xlnn

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# These wait for a person or change the machine, so here they are only parsed. Their own tests run them.
NOT_RUN = ("window", "addin")


def code(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = (line for block in code(page, r"\w*") for line in block.splitlines())
    found = (re.search(r"(?:^|bin/|Scripts\\)xlnn ((?!.*&&).*)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


def parse(command, arguments):
    while isinstance(command, click.Group):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    command.make_context(command.name, arguments)


def options(command):
    own = [flag for parameter in command.params for flag in parameter.opts if flag.startswith("-")]
    return {*own, *(flag for child in getattr(command, "commands", {}).values() for flag in options(child))}


@pytest.fixture(scope="module")
def train_once():
    """Several pages train on the same example in the same way, and can share the network."""
    train = api.train
    models = {}

    def remembering(data, *, control, resume, **options):
        if resume:
            return train(data, control=control, resume=resume, **options)
        key = repr((data, options))
        if key not in models:
            models[key] = train(data, control=control, **options)
        return models[key]

    return remembering


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """The example workbooks, and stand-ins for the user's own files that the docs name."""
    shutil.copytree(ROOT / "workbook_templates", tmp_path / "workbook_templates")
    shutil.copytree(ROOT / "docs" / "jobs", tmp_path / "docs" / "jobs")
    header, *rows = flats(40)
    write_csv(tmp_path / "sales.csv", [[name.replace("Listed", "Date") for name in header], *rows])
    write_csv(tmp_path / "visits.csv", [[name.replace("District", "Patient") for name in header], *rows])
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_run(page, clone, train_once, monkeypatch):
    monkeypatch.setattr(api, "train", train_once)
    for arguments in commands(page):
        if arguments[0] in NOT_RUN:
            parse(xlnn, arguments)
        else:
            assert xlnn.main(arguments, standalone_mode=False) is None


@pytest.mark.parametrize("page", [page for page in PAGES if code(page, "python")], ids=lambda page: page.name)
def test_the_python_examples_run(page, clone):
    names = {}
    exec("\n".join(code(page, "python")), names)
    assert names["model"].inputs


def test_every_option_is_documented_and_no_other():
    documented = set(re.findall(r"`(--?[a-z][\w-]*)", (ROOT / "docs" / "command-line.md").read_text("utf-8")))
    assert documented - {"--help"} == options(xlnn)


@pytest.mark.parametrize("page", [*ROOT.glob("C*.md"), *PAGES], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
