"""The Windows zip, installed in an empty Wine prefix. `.ci/windows` builds it and runs these tests."""

import os
import subprocess
import sys
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.display import virtual_screen

ZIP = os.environ.get("XLNN_WINDOWS_ZIP")
collect_ignore_glob = [] if ZIP else ["test_*.py"]

ROOT = Path(__file__).parents[2]
USER = "Zoë (R&D)"
LONGEST_STEP_SECONDS = 600
KEEP_DESKTOP = (
    "import ctypes, sys, time; ctypes.windll.user32.GetDesktopWindow(); "
    "open(sys.argv[1], 'w').close(); time.sleep(3600)"
)


@dataclass
class Windows:
    prefix: Path
    environment: dict[str, str]

    @property
    def home(self):
        return self.prefix / "drive_c" / "users" / USER

    @property
    def program(self):
        return self.home / "AppData" / "Local" / "Programs" / "xlnn"

    @property
    def addin(self):
        return self.home / "AppData" / "Roaming" / "Microsoft" / "Excel" / "XLSTART" / "xlnn.xlam"

    @property
    def download(self):
        return self.home / "Downloads" / "xlnn (1) [été] 数据"

    def path(self, path):
        """As Windows spells it."""
        drive_c = self.prefix / "drive_c"
        spelled = f"C:/{path.relative_to(drive_c)}" if path.is_relative_to(drive_c) else f"Z:{path}"
        return spelled.replace("/", "\\")

    def command(self, *arguments):
        return ["wine", *(self.path(each) if isinstance(each, Path) else each for each in arguments)]

    def run(self, *arguments, folder=None, code=0, **environment):
        """Run a program to its end, answering any pause, and return all that it printed."""
        ran = subprocess.run(
            self.command(*arguments),
            input=b"\r\n",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=folder or self.home,
            env=self.environment | environment,
            timeout=LONGEST_STEP_SECONDS,
        )
        printed = ran.stdout.decode("utf-8", "replace").replace("\r\n", "\n")
        if ran.returncode != code:
            pytest.fail(f"Exit code {ran.returncode}:\n{printed}", pytrace=False)
        return printed

    def double_click(self, script, code=0, **environment):
        return self.run("cmd", "/c", script.name, folder=script.parent, code=code, **environment)

    def xlnn(self, *arguments, **how):
        return self.run(self.program / "python.exe", "-m", "xlnn", *arguments, **how)


@pytest.fixture(scope="session")
def windows(tmp_path_factory):
    """A computer with nothing on it but the extracted zip."""
    prefix = tmp_path_factory.mktemp("wine")
    with virtual_screen():
        environment = os.environ | {
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            # No offer of .NET or a browser, no debugger after a crash, and the C library that numpy needs.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase=n,b",
            "HOME": str(tmp_path_factory.mktemp("home")),
            "USER": USER,
            "LC_ALL": "C.UTF-8",
            "OPENBLAS_NUM_THREADS": "1",
        }

        # Wine's services and desktop keep the pipes of the program that starts them, so these get none.
        quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)

        def call(*command, check=True):
            subprocess.run(command, env=environment, timeout=LONGEST_STEP_SECONDS, check=check, **quiet)

        try:
            call("wineserver", "--persistent")
            call("wine", "winecfg", "-v", "win10")
            computer = Windows(prefix, environment)
            for link in filter(Path.is_symlink, list(computer.home.iterdir())):  # Desktop and the like
                link.unlink()
                link.mkdir()
            with zipfile.ZipFile(ZIP) as package:
                package.extractall(computer.download)
            python, is_up = computer.download / "program" / "python.exe", prefix / "desktop is up"
            keep_desktop = computer.command(python, "-B", "-c", KEEP_DESKTOP, is_up)
            keeper = subprocess.Popen(keep_desktop, env=environment, **quiet)
            assert any(is_up.exists() or time.sleep(0.1) for _ in range(1200)), "Wine has no desktop"
            yield computer
            keeper.kill()
        finally:
            call("wineserver", "--kill", check=False)  # only this prefix's programs


@pytest.fixture(scope="session")
def installed(windows):
    """What Install.cmd printed. Another program's Python settings must not get in its way."""
    return windows.double_click(
        windows.download / "Install.cmd", PYTHONHOME=r"C:\Other", PYTHONPATH=r"C:\Other"
    )


@pytest.fixture(scope="session")
def test_tools(tmp_path_factory):
    """Folders from which the zip's Python can import the tests and pytest."""
    folder = tmp_path_factory.mktemp("tools")
    (folder / "tests").symlink_to(ROOT / "tests")
    command = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-compile",
        "--target",
        folder,
        "pytest",
    ]
    subprocess.run(command, check=True, capture_output=True, timeout=LONGEST_STEP_SECONDS)
    return folder


@pytest.fixture
def with_a_user(windows, installed, test_tools):
    """Has each Python of the installed xlnn run `tests.windows.user` as it starts."""
    hook = windows.program / "Lib" / "site-packages" / "~tests.pth"
    hook.write_text(f"{windows.path(test_tools)}\nimport tests.windows.user\n")
    yield
    hook.unlink()
