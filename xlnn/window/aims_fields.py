"""What the Best settings form holds, and the goals and conditions that it stands for. No Tk."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from xlnn.errors import OptionError
from xlnn.model import CategoryColumn, Coding, Kind
from xlnn.optimisation import Aims, Condition, Goal, Quantity, Sense, Term, parse_value
from xlnn.values import as_text
from xlnn.window.column_roles import range_in_words

NO_GOAL = "no goal"
ANY_LABEL = "any"


@dataclass
class Line:
    """The fields of one column, or of one class of a target."""

    term: Term
    name: str
    labels: tuple[str, ...] = ()
    """If it is an input of labels, which can only be held at one of them."""
    hint: str = ""
    goal: str = NO_GOAL
    value: str = ""
    low: str = ""
    high: str = ""
    label: int | None = None
    is_in_total: bool = False


def lines_for(coding: Coding) -> list[Line]:
    """The targets, and then the inputs. The first target starts with a goal."""
    lines = []
    for index, target in enumerate(coding.targets):
        if not target.labels:
            lines.append(Line(Term(index, is_target=True), target.name, hint=target.unit))
        for label in [1] if len(target.labels) == 2 else range(len(target.labels)):
            name = f"Chance that {target.name} is {as_text(target.labels[label])}"
            lines.append(Line(Term(index, is_target=True, label=label), name, hint="0% to 100%"))
    lines[0].goal = Sense.MAX
    for index, column in enumerate(coding.inputs):
        line = Line(Term(index), column.name)
        if isinstance(column, CategoryColumn):
            line.labels = tuple(map(as_text, column.labels))
        elif column.kind is Kind.LOGICAL:
            line.labels = (as_text(False), as_text(True))
        else:
            line.hint = (
                "year-month-day" if column.kind is Kind.DATE else range_in_words(column.low, column.high)
            )
        lines.append(line)
    return lines


def aims_of(coding: Coding, lines: Sequence[Line], total_low: str, total_high: str) -> Aims:
    goals = []
    conditions = []
    for line in lines:
        quantity = Quantity.of(coding, line.term)
        if line.goal == Sense.NEAR:
            goals.append(Goal(quantity, Sense.NEAR, _value(line, line.value, f"The value for {line.name}")))
        elif line.goal != NO_GOAL:
            goals.append(Goal(quantity, Sense(line.goal)))
        if line.label is not None:
            held = Quantity.of(coding, line.term._replace(label=line.label))
            conditions.append(Condition(held, f"{line.name} is {line.labels[line.label]}", low=1))
        conditions += _limits(quantity, line)
    if not goals:
        raise OptionError("Choose a goal for at least one column.")
    parts = [line.term for line in lines if line.is_in_total]
    if bool(parts) != bool((total_low + total_high).strip()):
        raise OptionError("To limit a total, tick its inputs and give its lowest or highest value.")
    if parts:
        total = Quantity.of(coding, *parts)
        conditions += _limits(total, Line(parts[0], total.name, low=total_low, high=total_high))
    return Aims(tuple(goals), tuple(conditions))


def _limits(quantity: Quantity, line: Line) -> list[Condition]:
    low_text = line.low.strip()
    high_text = line.high.strip()
    low = _value(line, low_text, f"The lowest {line.name}") if low_text else -math.inf
    high = _value(line, high_text, f"The highest {line.name}") if high_text else math.inf
    if low > high:
        raise OptionError(f"The lowest {line.name} is above the highest. Swap them.")
    if low == high:
        words = f"is {low_text}"
    elif low_text and high_text:
        words = f"from {low_text} to {high_text}"
    else:
        words = f"at least {low_text}" if low_text else f"at most {high_text}"
    return [Condition(quantity, f"{line.name} {words}", low, high)] if low_text or high_text else []


def _value(line: Line, text: str, what: str) -> float:
    """A chance above 1 can only be a percentage."""
    value = parse_value(text, what)
    return value / 100 if line.term.label is not None and value > 1 else value
