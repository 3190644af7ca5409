"""What the viewer has chosen, as the shell hands it to each page."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from ..analysis import series as s
from ..analysis import wording
from ..analysis.results import Results
from ..errors import NegprobeError
from ..figures.style import Look
from ..study.suite import BUILT_IN_SUITES


@dataclass(frozen=True)
class View:
    results: Results
    suite: str | None = None
    """A user's suite, or None for the study."""
    presenting: bool = False
    show_profanity: bool = False

    @property
    def suites(self) -> tuple[str, ...]:
        return (self.suite,) if self.suite else BUILT_IN_SUITES

    @property
    def pooled(self) -> list[s.Series]:
        return s.pooled(self.suite, self.results.contents.templates)

    def look(self, height: int = 400) -> Look:
        return Look(
            models=self.results.stored_models,
            stored_order=[row["name"] for row in self.results.contents.models],
            graded=self.results.measure == "p_act",
            font=19 if self.presenting else 15,
            height=height + (50 if self.presenting else 0),
        )

    def model_label(self, model: str) -> str:
        return wording.model_label(self.results.stored_models[model])

    def on_screen(self, text: str) -> str:
        return text if self.show_profanity else wording.mask_profanity(text)

    def estimates(self, wanted: Sequence[s.Series | s.Difference]) -> pd.DataFrame:
        return self.required(self.results.estimates(wanted))

    def require_the_study(self) -> None:
        if self.suite:
            raise NegprobeError(
                f"This page needs the study's own templates, and the suite shown is {self.suite}. "
                "Pick the study in the sidebar if it is there, or add it with `negprobe run "
                "MODEL`. Your suite's results are under Overview, Error rates, Slices and "
                "Sentences."
            )

    def required(self, frame: pd.DataFrame) -> pd.DataFrame:
        """`frame`, unless it is empty: then the page says what is missing."""
        if not frame.empty:
            return frame
        if not self.results.sectors:
            raise NegprobeError(
                "No profession matches both the sector and the profession chosen. Clear one of "
                "those filters in the sidebar."
            )
        selection = self.results.selection
        protocol = " --protocol published" if selection.protocol == "published" else ""
        raise NegprobeError(
            "No stored sentences match this page and these filters. Clear a filter in the sidebar, "
            f"or score what is missing with `negprobe run MODEL{protocol}`."
        )


def current_view() -> View:
    view: View = st.session_state["_view"]
    return view
