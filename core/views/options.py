"""A view's options. A link, `--set` and a page's widgets all give them as the same parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

Parameters = Mapping[str, Sequence[str]]
Choices = Sequence[str] | Mapping[str, str]
"""The values that a link may hold, perhaps each with its label."""
Widget = Literal["segments", "select", "combo", "many", "text", "switch", "number", "hidden"]
MAX_NUMBER = 10**7


@dataclass(frozen=True)
class Control:
    key: str
    label: str
    widget: Widget
    choices: Mapping[str, str]
    values: tuple[str, ...]
    in_link: bool
    """It is not at its default, or its default follows the data."""
    outdated_by: Sequence[str] = ()
    """A change to one of these puts it back to its default; "*" stands for any."""


class Options:
    """Answers a view's questions from the parameters, and notes each as a control."""

    def __init__(self, given: Parameters) -> None:
        self.given = given
        self.controls: dict[str, Control] = {}
        self.ignored: list[tuple[str, str]] = []
        """Parameters whose values are not on offer."""

    def link(self) -> dict[str, Sequence[str]]:
        return {key: control.values for key, control in self.controls.items() if control.in_link}

    def segments(self, key: str, label: str, choices: Choices, default: str | None = None) -> str:
        return self._one(key, label, "segments", choices, default)

    def select(self, key: str, label: str, choices: Choices, default: str | None = None) -> str:
        return self._one(key, label, "select", choices, default)

    def many(
        self, key: str, label: str, choices: Choices, default: Sequence[str] = ()
    ) -> tuple[str, ...]:
        values = tuple(dict.fromkeys(self._offered(key, choices) or default))
        self.add(Control(key, label, "many", _labelled(choices), values, bool(values)))
        return values

    def switch(self, key: str, label: str) -> bool:
        on = self._offered(key, ["true", "false"])[-1:] == ["true"]
        self.add(Control(key, label, "switch", {}, (str(on).lower(),), on))
        return on

    def text(
        self, key: str, label: str = "", default: str = "", outdated_by: Sequence[str] = ()
    ) -> str:
        """With no label, only a link can set it."""
        value = self.typed(key) or default
        widget: Widget = "text" if label else "hidden"
        self.add(Control(key, label, widget, {}, (value,), value != default, outdated_by))
        return value

    def page_number(self, key: str, label: str) -> int:
        typed = self.typed(key) or "1"
        if not (
            typed.isascii() and typed.isdigit() and len(typed) < 9 and 0 < int(typed) <= MAX_NUMBER
        ):
            self.ignored.append((key, typed))
            typed = "1"
        self.add(Control(key, label, "number", {}, (typed,), int(typed) > 1, ["*"]))
        return int(typed)

    def typed(self, key: str) -> str:
        return next(reversed(self.given.get(key, ())), "")

    def add(self, control: Control) -> None:
        self.controls[control.key] = control

    def _one(
        self, key: str, label: str, widget: Widget, choices: Choices, default: str | None
    ) -> str:
        """The first choice is the default. One that is given follows the data, so links keep it."""
        first = next(iter(choices))
        *_, value = default or first, *self._offered(key, choices)
        pinned = default is not None and len(choices) > 1
        shown = widget if len(choices) > 1 else "hidden"
        self.add(Control(key, label, shown, _labelled(choices), (value,), pinned or value != first))
        return value

    def _offered(self, key: str, choices: Choices) -> list[str]:
        labels = _labelled(choices)
        by_name = {label.lower(): value for value, label in labels.items()}
        by_name |= {value.lower(): value for value in labels}
        found = []
        for asked in filter(None, self.given.get(key, ())):
            if value := asked if asked in labels else by_name.get(asked.lower()):
                found.append(value)
            else:
                self.ignored.append((key, asked))
        return found


def _labelled(choices: Choices) -> Mapping[str, str]:
    return choices if isinstance(choices, Mapping) else {value: value for value in choices}
