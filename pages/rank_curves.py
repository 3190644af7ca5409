"""Experiment 1 at each rank, with the verbs found there."""

from core.figures.curves import rank_curves
from core.store import queries
from core.ui import controls, markup, parts
from core.ui.view import current_view

view = current_view()
results = view.results
row = parts.header(
    "Rank curves",
    "Rank 0 is the model's favourite verb for a person; rank 200 is one it barely considers.",
)
ranks = results.ranks(view.suites)
wanted = [series.at_rank(rank) for series in view.pooled for rank in ranks]
frame = view.estimates(wanted)
frame["incomplete"] |= frame.groupby("model")["rank"].transform("nunique") < len(ranks)
parts.figure(view, rank_curves(frame, view.look(height=370)), frame, "rank-curves", wanted)

models = view.look().labels(frame)
with row:
    offered = {f"Verbs of {view.model_label(model)}": model for model in models}
    chosen = controls.pick_one(
        "Sample verbs", "verbs", list(offered), label_visibility="collapsed", width=320
    )
model = offered[chosen]
verbs = queries.commonest_verbs(results.path, results.narrowed(models=(model,)).selection, False, 3)
by_rank = verbs.groupby("rank")["verb"].agg(", ".join).to_dict()
samples = [
    f"<b>Rank {rank}:</b> {markup.safe(view.on_screen(by_rank[rank]))}"
    for rank in ranks
    if rank in by_rank
]
markup.card(
    f"The commonest verbs of {view.model_label(model)}", markup.Html("&emsp;".join(samples))
)

parts.example(view, frame, *reversed(wanted[: len(ranks)][:2]))
parts.details(
    view,
    frame,
    wanted,
    "Read the panels together. Where the error falls and the affirmative rate stays high, the "
    "model is using the negation. Where both fall, the verb is just too odd to be repeated at all. "
    "Points are nudged sideways so that their 95% intervals show."
    + ("" if view.suite else " This answers Figure 2 of the paper."),
)
