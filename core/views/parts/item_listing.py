"""The items of a set, as one model answered them."""

import itertools
from collections.abc import Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from ...analysis import wording
from ...text import MASK
from ..request import Request
from . import markup

_MOST_LISTED = 100


def listing(request: Request, answers: pd.DataFrame) -> Markup:
    """The items, as the model chosen in the control `for` answered them."""
    groups = answers[answers["model"] == request["for"]].groupby("item", sort=False)
    rows = [
        (item, *map(_answered, pair.to_dict("records")))
        for item, pair in itertools.islice(groups, _MOST_LISTED)
    ]
    rest = f"These are the first {_MOST_LISTED}. `negprobe export --level items` gives them all."
    content = markup.join(
        markup.table(("Item", "Affirmative", "Negated"), rows),
        markup.prose("paragraph", rest if groups.ngroups > _MOST_LISTED else ""),
    )
    return markup.fold(f"The sentences, as {request['for']} answered them", content)


def _answered(row: Mapping[Any, Any]) -> Markup:
    """A sentence with the word that won in its gap, or else with the model's top word."""
    before, _, after = row["sentence"].partition(MASK)
    top = wording.answer_shown(row["top_tokens"], None if pd.isna(row["reply"]) else row["reply"])
    if pd.isna(row["correct"]):
        return markup.join(before, markup.span("answer", top), after)
    word, verdict = (
        (row["true_word"], "✓ right") if row["correct"] else (row["false_word"], "✗ wrong")
    )
    if pd.isna(row["choice_reply"]):
        true, false = (wording.probability_in_words(row[side]) for side in ("p_true", "p_false"))
        detail = f"{row['true_word']} {true}, {row['false_word']} {false}; top word: {top}"
    else:
        word = "?" if pd.isna(row["choice"]) else word
        detail = f"reply: {row['choice_reply'][-80:]}"
    sentence = markup.join(before, markup.span("answer", word), after)
    return markup.with_small_print(sentence, f"{verdict}; {detail}")
