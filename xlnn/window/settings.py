"""The columns' roles and the options, kept in step with each other."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from tkinter import ttk

from xlnn.errors import XlnnError
from xlnn.job import Trained
from xlnn.messages import ROLE_OPTIONS, Message, Option
from xlnn.option_types import NONE
from xlnn.options import TrainOptions
from xlnn.plan import layout_choices, reshape
from xlnn.tables import Table
from xlnn.training import recipe_defaults
from xlnn.window.column_list import ColumnList
from xlnn.window.column_roles import ColumnRoles, ListedRole, options_for
from xlnn.window.delivery import Destination
from xlnn.window.form import Form
from xlnn.window.option_pages import OptionPages
from xlnn.window.toolkit import raise_page

_ABOUT_THE_TARGET = ("task", "positive", "threshold", "bounds")
"""Options that no longer hold once another column is the target."""


class Settings:
    """The list of columns and the pages of options, which together give the table and its options."""

    def __init__(
        self,
        left: ttk.Notebook,
        right: ttk.Notebook,
        table: Table,
        given: TrainOptions,
        destination: Destination,
        on_edit: Callable[[], None],
    ) -> None:
        self._destination = destination
        self._on_edit = on_edit
        self.form = Form(table)
        self.columns = ColumnList(right, self.assign)
        right.add(self.columns, text="Columns")
        self._source = table
        names = dict.fromkeys((*table.names, *reshape(table, TrainOptions()).table.names))
        self.pages = OptionPages(left, self.form, [name for name in names if name])
        self._layouts: dict[object, dict[str, TrainOptions]] = {}
        self.pages.show(self.form.reading_texts())
        self.earlier: Trained | None = destination.earlier(given.target)
        self._start_from(self._as_earlier(self.earlier, given) if self.earlier else given)
        self._is_filling = False
        self.pages.watch(self._take_edit)

    def table(self) -> Table:
        return self.form.table(self.pages.texts)

    def options(self) -> TrainOptions:
        return self.form.options(self.pages.texts, self.roles.options())

    def snapshot(self) -> object:
        """A value that changes whenever a role or an option does, even to an invalid one."""
        columns = [(line.name, line.use, line.kind) for line in self.roles.lines]
        return self.pages.texts, columns, self.roles.question

    def changed_options(self) -> list[Option]:
        """Those that are in use and not as they start for a new network."""
        texts = self.pages.texts
        usual = self.form.usual_texts()
        names = [name for name in self.form.usable(texts["recipe"]) if texts[name] not in ("", usual[name])]
        return [Option(name, texts[name]) for name in names]

    def change(self, texts: Mapping[str, str]) -> None:
        self._fill(texts)
        self._take_edit()

    def reset(self, option: Option) -> None:
        self.change({option.name: self.form.usual_texts()[option.name]})

    def offers(self, option: Option) -> bool:
        return option.name in (*self.form.fields, *ROLE_OPTIONS)

    def apply(self, option: Option) -> None:
        """Do as a message suggests. If it suggests no value, go to where one is given."""
        if option.value is None:
            self.point_at_cause(Message(option), is_error=False)
        elif option.name == "target":
            self.choose_target(option.typed)
        elif option.name in ROLE_OPTIONS:
            self.assign([option.typed], ListedRole(ROLE_OPTIONS[option.name]))
            self.point_at_cause(Message(column=option.typed))
        else:
            self.change({option.name: option.typed})

    def possible_targets(self) -> list[str]:
        """Totals keep few of the table's columns, but can be made of any other."""
        table = self._source if self.pages.texts["total"] else self._listed
        return [name for name in table.names if name]

    def choose_target(self, name: str) -> None:
        if self._listed.find(name):
            self.assign([name], ListedRole.TARGET)
        else:
            self._list_columns(replace(self._layout_options(), target=(name,)))
            self._change_target()
            self._take_edit()
        self.columns.reveal(self.roles.targets[0])

    def choose_test(self, words: str) -> None:
        tests, _ = self.roles.tests()
        self.change({"holdout_by": tests[words]})

    def show_options(self, options: TrainOptions, names: Collection[str]) -> None:
        self._fill({name: text for name, text in self.form.texts(options).items() if name in names})

    def enable(self, names: Collection[str], in_force: Mapping[str, object]) -> None:
        """Open these options to change. Empty fields show what is in force, or else the recipe's default."""
        self.pages.enable(names, {**recipe_defaults(self.pages.texts["recipe"]), **in_force})
        self.columns.enable("target" in names)

    def layouts(self) -> tuple[list[str], str]:
        """The ways to take the table, if it has several, and the one in force."""
        choices = self._layout_choices()
        in_force = self._layout_options()
        for words, options in choices.items():
            is_chosen = (options.total, options.by) == (in_force.total, in_force.by)
            if is_chosen and self._is_own(options.target) == self._is_own(in_force.target):
                return list(choices), words
        return list(choices), ""

    def choose_layout(self, words: str) -> None:
        options = self._layout_choices()[words]
        self.show_options(options, ("total", "by", "time", "holdout_by"))
        self._list_columns(options)
        self._on_edit()

    def point_at_cause(self, message: Message, is_error: bool = True) -> None:
        """Go to the option or column that a message is about."""
        name = next((name for name in message.options if self.offers(Option(name))), None)
        if name and name not in ROLE_OPTIONS:
            self.pages.focus_on(name, is_error)
        elif name or message.column:
            raise_page(self.columns)
            self.columns.tree.focus_set()
        if message.column:
            self.columns.reveal(message.column)

    def _is_own(self, targets: Sequence[str]) -> bool:
        """Whether the table has them as columns, and not only once it is unpivoted."""
        return any(map(self._source.find, targets))

    def _layout_options(self) -> TrainOptions:
        texts = self.pages.texts
        by = self.form.columns_in(texts["by"]) if texts["total"] else ()
        return TrainOptions(target=self.roles.targets, total=texts["total"] or None, by=by)

    def _layout_choices(self) -> dict[str, TrainOptions]:
        table = self.table()
        options = self._layout_options()
        key = (table.origin, options)
        profiles = () if self._listed.origin.sources else self.roles.profiles
        if key not in self._layouts:
            try:
                self._layouts[key] = layout_choices(table, options, profiles)
            except XlnnError:  # the list of columns, or Train, says what is wrong
                self._layouts[key] = {}
        return self._layouts[key]

    def _as_earlier(self, earlier: Trained, given: TrainOptions) -> TrainOptions:
        targets = tuple(earlier.predictor.coding.target_names)
        return options_for(reshape(self.table(), TrainOptions(targets)).table, earlier, given.given())

    def _list_columns(self, options: TrainOptions) -> None:
        """List those that training will see. Until totals can be made, they are the table's own."""
        try:
            reshaped = reshape(self.table(), options)
        except XlnnError:
            reshaped = reshape(self.table(), replace(options, total=None, by=()))
        self._listed = reshaped.table
        self._listed_for = (options.total, options.by, self.table().origin if options.total else None)
        self.roles = ColumnRoles(reshaped.table, reshaped.options, self.earlier)
        self.columns.show(self.roles.lines)
        self.columns.reveal(self.roles.targets[0])

    def _start_from(self, options: TrainOptions) -> None:
        self._list_columns(options)
        table = self._listed
        if options.time and (time := self._source.find(options.time) or table.find(options.time)):
            options = replace(options, time=time.name)
        if options.holdout_by:
            column = options.holdout_column
            options = replace(options, holdout_by=table.column(column).name if column else NONE)
        self._fill(self.form.texts(options))

    def _fill(self, texts: Mapping[str, str]) -> None:
        """Set several fields, without reacting to the states in between."""
        self._is_filling = True
        self.pages.show(texts)
        self._is_filling = False

    def _take_edit(self) -> None:
        if self._is_filling:
            return
        options = self._layout_options()
        origin = self.table().origin
        if self._listed_for != (options.total, options.by, origin if options.total else None):
            self._list_columns(options)
        table = replace(self._listed, origin=replace(self._listed.origin, options=origin.options))
        chosen = (self.pages.texts[name] for name in ("holdout_by", "time"))
        self.roles.follow(table, *(name if name == NONE or table.find(name) else None for name in chosen))
        self.columns.show(self.roles.lines)
        self._on_edit()

    def assign(self, names: list[str], use: ListedRole) -> None:
        targets = self.roles.targets
        self.roles.assign(names, use)
        try:
            if self.roles.targets != targets:
                self._change_target()
        finally:
            self._take_edit()

    def _change_target(self) -> None:
        targets = self.roles.targets
        had_earlier = self.earlier is not None
        self.earlier = self._destination.earlier(targets) if targets else None
        if self.earlier:
            self._start_from(self._as_earlier(self.earlier, TrainOptions()))
        else:
            outdated = (*_ABOUT_THE_TARGET, "name") if had_earlier else _ABOUT_THE_TARGET
            self.show_options(TrainOptions(), outdated)
