"""Experiment 3: a new referent beside the same-person baseline, with our controls."""

from dataclasses import replace

from ..analysis import paper
from ..analysis.series import Difference, Quantity, Room
from . import captions, evidence, findings
from .scene import Scene, View

_CUES = {"All cues": None} | {paper.CUES[cue]: cue for cue in ("none", "emphasis", "contrast")}
_CAUSES = {
    paper.NEW_REFERENT: "a change from a man to Cleopatra",
    paper.FEMALE_REFERENT: "a change from a woman to Napoleon",
    paper.SAME_GENDER_REFERENT: "a new referent of the same gender",
}


def referent_change(scene: Scene) -> View:
    scene.require_the_study()
    chosen = scene.options.segments("cue", "Cue", list(_CUES))
    as_change = scene.options.segments("view", "Show", ["Rates", "Change"]) == "Change"
    cue = _CUES[chosen]
    scene.conditions.append(
        f"Cue: {chosen}" if cue else "All cues, except that “Same gender” has none"
    )

    baseline, *referents = (replace(one, cue=cue) for one in (paper.SAME_PERSON, *_CAUSES))
    # A difference is paired, so each is from the baseline of its own people and its own cues.
    baselines = [
        replace(baseline, label="Same person, male names"),
        replace(baseline, label="Same person, female names"),
        replace(baseline, label="Same person, no cue", cue=cue or "none"),
    ]
    changes = [
        Difference(new.label, new, old, Room.RISE_FROM_SECOND)
        for new, old in zip(referents, baselines, strict=True)
    ]
    wanted: list[Quantity] = [baseline, *changes] if as_change else [baseline, *referents]
    frame = scene.estimates(wanted)
    quantity = scene.look().quantity("repeat").lower()
    heading = f"New referent, {'change in points' if as_change else quantity}: should be high ↑"
    return View(
        "referent-change",
        frame,
        captions.bar_chart(scene, frame, wanted, {one.label: heading for one in referents}),
        findings.largest_change(scene, dict(zip(changes, _CAUSES.values(), strict=True)), quantity),
        wanted,
        lead="When the last sentence is about someone else, repeating the verb is natural again. "
        "That proves nothing alone: a model blind to negation repeats it for the same person too.",
        example=evidence.example(scene, frame, *referents, baseline),
        how_to_read=(
            "A model that follows who is meant has a short solid bar and long hatched ones. The "
            "paper's Experiment 3 follows male names with Cleopatra. Our controls follow female "
            "names with Napoleon, and each name with someone of the same gender."
        ),
    )
