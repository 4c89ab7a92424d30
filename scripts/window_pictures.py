"""Make the pictures of the training window in docs/pictures/. Needs Xvfb, ImageMagick and the test extra.

Run it from the top of the repository: python -m scripts.window_pictures
"""

import subprocess
from pathlib import Path

from tests.support.display import virtual_screen
from tests.support.window import User
from xlnn.options import TrainOptions
from xlnn.tables import read_table
from xlnn.window import FileDestination, TrainingWindow

ROOT = Path(__file__).parents[1]
PICTURES = ROOT / "docs" / "pictures"
DATA = ROOT / "workbook_templates" / "concrete.xlsx"


def open_on_concrete(**options: object) -> User:
    return User(TrainingWindow(read_table(DATA), TrainOptions.parse(options), FileDestination(DATA)))


def photograph(user: User, name: str) -> None:
    user.window.update()
    path = PICTURES / f"window-{name}.png"
    few_colours = ["+dither", "-colors", "96", "-strip"]
    subprocess.run(
        ["import", "-window", str(user.window.winfo_id()), *few_colours, f"PNG8:{path}"], check=True
    )


def before_and_after_training() -> None:
    user = open_on_concrete()
    user.wait_until(lambda: "will learn" in user.decided)
    photograph(user, "job")
    user.click("Train")
    user.wait_until(lambda: not user.session.run, seconds=600)
    photograph(user, "trained")


if __name__ == "__main__":
    PICTURES.mkdir(exist_ok=True)
    with virtual_screen():
        before_and_after_training()
