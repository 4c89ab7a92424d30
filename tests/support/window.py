"""Working the training window as a user does: by keys and clicks, reading only what is on the screen."""

import time
from pathlib import Path

from xlnn.errors import ExcelError


class Shelf:
    """A destination that keeps what it is given, after refusing as often as it is told to."""

    title = "Sales.xlsx"
    source = Path(title)

    def __init__(self, stored=None, question=None, refusals=0):
        self.stored, self._question, self._refusals = stored, question, refusals
        self.delivered = []

    def earlier(self, targets):
        names = self.stored and tuple(target.name for target in self.stored.predictor.coding.targets)
        return self.stored if tuple(targets) in ((), names) else None

    def question(self, model):
        return self._question

    def deliver(self, model):
        if self._refusals:
            self._refusals -= 1
            raise ExcelError("Excel is busy. The network is safe in recovery.xlsx.")
        self.delivered.append(model)
        return "The network is named net."


class User:
    def __init__(self, opened):
        self.window, self.layout, self.settings = opened.window, opened.layout, opened.settings
        self.session = opened.session
        self.columns = self.settings.columns
        self.wait_until(self.window.focus_get)

    def wait_until(self, condition, seconds=30):
        deadline = time.monotonic() + seconds
        self.window.update()
        while not condition():
            assert time.monotonic() < deadline, f"Gave up waiting. The window says: {self.message}"
            time.sleep(0.01)
            self.window.update()

    def wait_for_epochs(self, count):
        goal = self.session.curve.last + count
        self.wait_until(lambda: self.session.curve.last >= goal)

    def wait_for_end(self):
        self.wait_until(lambda: not self.session.run)

    def press(self, *keys):
        for key in keys:
            self.window.focus_get().event_generate(f"<{key}>")
            self.window.update()

    def type(self, text):
        self.press(*(f"Key-{ {'.': 'period', ',': 'comma'}.get(letter, letter) }" for letter in text))

    def click(self, label):
        buttons = [*self.layout.buttons.named.values(), *self.columns.buttons.values(), self.layout.job.more]
        [button] = [each for each in buttons if each["text"] == label]
        assert button.winfo_viewable() and button.instate(["!disabled"]), f"{label} cannot be clicked"
        for event in ("<Enter>", "<Button-1>", "<ButtonRelease-1>", "<Leave>"):
            if button.winfo_exists():
                button.event_generate(event, x=5, y=5)
        self.window.update()

    def fill(self, **texts):
        for name, text in texts.items():
            assert name in self.open_fields, f"{name} cannot be changed now"
            self.settings.pages.turn_to(name).focus_set()
            self.settings.pages.fields[name].show(text)
        self.window.update()

    def select(self, name):
        self.columns.master.select(self.columns)
        self.columns.reveal(name)
        self.columns.tree.focus_set()
        self.window.update()

    def choose(self, line, words):
        """From a list on the Job page."""
        box = getattr(self.layout.job, line).box
        self.wait_until(lambda: words in box["values"])
        assert box.instate(["!disabled"]), f"{line} cannot be changed now"
        box.set(words)
        box.event_generate("<<ComboboxSelected>>")
        self.window.update()

    def follow(self, link):
        """Click on these words among what xlnn decided."""
        self.wait_until(lambda: link in self.decided)
        text = self.layout.job.decided.text
        start = text.search(link, "1.0")
        text.see(start)
        self.window.update()
        x, y, _, _ = text.bbox(start)
        for event in ("<Motion>", "<Button-1>", "<ButtonRelease-1>"):
            text.event_generate(event, x=x + 1, y=y + 1)
        self.window.update()

    def train(self):
        self.press("Alt-t")
        self.wait_for_end()

    @property
    def is_open(self):
        return bool(self.window.winfo_exists())

    @property
    def message(self):
        return self.layout.message["text"]

    @property
    def findings(self):
        return self.layout.findings.text.get("1.0", "end")

    @property
    def decided(self):
        return self.layout.job.decided.text.get("1.0", "end")

    @property
    def open_buttons(self):
        buttons = self.layout.buttons.named.values()
        return [each["text"] for each in buttons if each.winfo_ismapped() and each.instate(["!disabled"])]

    @property
    def open_fields(self):
        return {
            name for name, field in self.settings.pages.fields.items() if field.widget.instate(["!disabled"])
        }

    @property
    def listed(self):
        """Each column in sight, with its role, kind and note."""
        rows = (self.columns.tree.item(item, "values") for item in self.columns.tree.get_children())
        return {name: tuple(rest) for name, *rest in rows}

    def hint(self, name):
        hint = self.settings.pages.fields[name].hint
        return hint["text"] if hint.place_info() else None

    def points(self, line):
        return len(self.layout.plot.coords(line)) // 2
