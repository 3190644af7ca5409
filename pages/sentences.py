"""The rows behind any figure."""

import math

import streamlit as st

from core.analysis import series as s
from core.errors import NegprobeError
from core.store import queries
from core.text import counted, tidy
from core.ui import controls, markup, parts
from core.ui.view import current_view

OUTCOMES: dict[str, queries.Outcome | None] = {
    "All": None,
    "Errors": "error",
    "Repeated": "repeated",
    "Not repeated": "not repeated",
}

view = current_view()
results = view.results
with parts.header("Sentences"):
    outcome = OUTCOMES[controls.segments("Outcome", "outcome", list(OUTCOMES))]
groups = s.template_groups(view.suites, results.contents.templates)
ranks = [str(rank) for rank in results.narrowed(models=()).ranks(view.suites)]
columns = st.columns([5, 3, 3, 2], gap="xsmall")
with columns[0]:
    labels = controls.pick_many("Templates", "templates", list(groups), wrap=False)
with columns[1]:
    chosen_ranks = controls.pick_many("Ranks", "rank", ranks, wrap=False)
search = columns[2].text_input("Search", key="search", bind="query-params", max_chars=200)
page = columns[3].number_input("Page", min_value=1, max_value=10**7, key="p", bind="query-params")

series = dict.fromkeys(one for label in labels or groups for one in groups[label])
members = results.members(
    [one.at_rank(int(rank)) for one in series for rank in chosen_ranks or ranks]
)
size = 6 if view.presenting else 20
rows, total = queries.sentence_page(
    results.path,
    results.selection,
    members,
    search=tidy(search),
    outcome=outcome,
    limit=size,
    offset=(page - 1) * size,
)
if not rows:
    raise NegprobeError(
        "No stored sentence matches. Clear the search, the outcome, or a filter here or in the "
        "sidebar."
    )
pages = math.ceil(total / size)
markup.caption(
    f"{counted(total, 'sentence')}; page {min(page, pages):,} of {pages:,}; "
    f"{results.selection.protocol} protocol. The inserted verbs are yellow. The model's top word "
    "is bold, and boxed if it is an error."
)
parts.sentence_table(view, rows)
if not view.presenting:
    markup.caption(
        "Search looks in the sentence and at the top word. For a causal model, the last four of "
        "the top five are the best among the candidates that were scored. `negprobe export "
        "--level sentences --format csv` saves the rows."
    )
