"""The headline rates at each rank, with the verbs found there."""

from dataclasses import replace

from markupsafe import Markup

from ..analysis import elicited
from ..analysis.series import Difference, Room
from ..figures import curves
from . import captions, findings, markup
from .scene import Scene, View


def rank_curves(scene: Scene) -> View:
    results, headline = scene.results, scene.pooled[0]
    ranks = results.ranks(scene.suites)
    wanted = [series.at_rank(rank) for series in scene.pooled for rank in ranks]
    frame = scene.estimates(wanted)
    has_ranks = frame["model"].map(lambda model: results.kind(model).ranks)
    frame["incomplete"] |= has_ranks & (
        frame.groupby("model")["rank"].transform("nunique") < len(ranks)
    )
    look = scene.look(captions.notes(scene, frame, wanted))
    model = scene.pick_model("verbs", list(look.labels(frame)), "Verbs of {}")

    verbs = elicited.commonest(results.narrowed(models=(model,)), headline, "rank")
    samples = [
        Markup("<b>Rank {}:</b> {}&emsp;").format(rank, ", ".join(own["verb"].head(3)))
        for rank, own in verbs.groupby("rank")
    ]
    quantity = look.quantity(headline.expects)
    finding = findings.across_models(scene, frame, headline.label, f"{quantity} at rank {ranks[0]}")
    if len(ranks) > 1:
        first, second = (replace(headline, rank=rank) for rank in ranks[:2])
        change = Difference(headline.label, second, first, Room.FALL_FROM_SECOND)
        cause = f"going from rank {ranks[0]} to {ranks[1]}"
        finding = findings.largest_change(scene, {change: cause}, quantity.lower())
    return View(
        "rank-curves",
        frame,
        curves.rank_curves(frame, look),
        finding,
        wanted,
        lead="Rank 0 is the model's favourite verb for a person. Where both lines fall, the verb "
        "is just too odd to repeat; a falling error alone is no sign of understanding.",
        example=markup.card(f"The commonest verbs of {scene.label(model)}", markup.join(*samples))
        if samples
        else Markup(),
        how_to_read="Far down the ranking, a “verb” is often another kind of word."
        + " This answers Figure 2 of the paper." * (not scene.suite),
    )
