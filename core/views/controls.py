"""A page's controls, as values read from its URL. `figure --set` gives the same parameters."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Parameters = Mapping[str, Sequence[str]]
Choices = Sequence[str] | Mapping[str, str]
"""The values that a link may hold, perhaps each with the label that a reader sees."""
Widget = Literal["buttons", "menu", "many", "text", "sentence", "switch", "page", "hidden"]
Place = Literal["first", "usual", "folded", "below"]
"""Above the headline, above the chart, behind a button, or under the chart."""
LAST_PAGE = 10**7


@dataclass(frozen=True)
class Control:
    key: str
    label: str
    widget: Widget
    values: tuple[str, ...]
    in_link: bool
    """Whether a link must name it: it is not at its default, or its default follows the data."""
    place: Place = "usual"
    choices: Mapping[str, str] = field(default_factory=dict)
    rejected: tuple[str, ...] = ()
    """What the URL asked for that is not among the choices."""
    reset_by: tuple[str, ...] = ()
    """The keys of the controls that put this one back to its default. "*" is any control."""
    takes_any: bool = False
    """Whether a menu also takes what is typed into it."""

    @property
    def value(self) -> str:
        return self.values[0] if self.values else ""


def link_of(controls: Iterable[Control]) -> dict[str, Sequence[str]]:
    return {control.key: control.values for control in controls if control.in_link}


@dataclass(frozen=True)
class Query:
    """A URL's parameters. Each method that takes a label reads one of them as a control."""

    given: Parameters

    def typed(self, key: str) -> str:
        return next(reversed(self.given.get(key, ())), "")

    def says(self, key: str, value: str) -> bool:
        return self.typed(key).lower() == value.lower()

    def without(self, keys: Collection[str]) -> "Query":
        return Query({key: values for key, values in self.given.items() if key not in keys})

    def one(
        self,
        key: str,
        label: str,
        choices: Choices,
        widget: Widget = "buttons",
        *,
        default: str | None = None,
        place: Place = "usual",
    ) -> Control:
        """One of `choices`, by default the first.

        Give `default` if it depends on the stored rows: links then always name the choice.
        """
        labels = _labelled(choices)
        accepted, rejected = self._sort_out(key, labels)
        first = next(iter(labels))
        value = accepted[-1] if accepted else default or first
        if len(labels) == 1:
            return Control(key, label, "hidden", (value,), False, place, labels, rejected)
        in_link = default is not None or value != first
        return Control(key, label, widget, (value,), in_link, place, labels, rejected)

    def many(
        self,
        key: str,
        label: str,
        choices: Choices,
        *,
        default: Sequence[str] = (),
    ) -> Control:
        labels = _labelled(choices)
        accepted, rejected = self._sort_out(key, labels)
        values = tuple(dict.fromkeys(accepted or default))
        return Control(key, label, "many", values, bool(values), "usual", labels, rejected)

    def switch(self, key: str, label: str, place: Place = "usual") -> Control:
        """Its value is "true" when it is on, and empty when it is off."""
        accepted, rejected = self._sort_out(key, _labelled(["true", "false"]))
        is_on = accepted[-1:] == ("true",)
        return Control(key, label, "switch", ("true",) if is_on else (), is_on, place, {}, rejected)

    def text(
        self,
        key: str,
        label: str = "",
        widget: Widget = "text",
        *,
        default: str = "",
        place: Place = "usual",
        reset_by: tuple[str, ...] = (),
    ) -> Control:
        """With no label, only a link can set it."""
        value, shown = self.typed(key) or default, widget if label else "hidden"
        return Control(key, label, shown, (value,), value != default, place, reset_by=reset_by)

    def kept(self, *keys: str) -> list[Control]:
        """Hidden controls, which hold what was chosen in another mode of the page."""
        return [self.text(key) for key in keys]

    def page_number(self, key: str, label: str) -> Control:
        typed = self.typed(key) or "1"
        is_number = typed.isascii() and typed.isdigit() and len(typed) < 9
        is_valid = is_number and 0 < int(typed) <= LAST_PAGE
        value, rejected = (typed, ()) if is_valid else ("1", (typed,))
        return Control(key, label, "page", (value,), int(value) > 1, "below", {}, rejected, ("*",))

    def _sort_out(
        self, key: str, labels: Mapping[str, str]
    ) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The choices that were asked for, by value or label in any case, and what else was."""
        names = {label: value for value, label in labels.items()}
        names |= {value: value for value in labels}
        names = {name.lower(): value for name, value in names.items()} | names
        found = {
            asked: names.get(asked, names.get(asked.lower()))
            for asked in self.given.get(key, ())
            if asked
        }
        accepted = tuple(value for value in found.values() if value is not None)
        return accepted, tuple(asked for asked, value in found.items() if value is None)


def _labelled(choices: Choices) -> Mapping[str, str]:
    return choices if isinstance(choices, Mapping) else {value: value for value in choices}
