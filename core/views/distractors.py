"""Experiment 2: each distractor against its no-distractor baseline."""

from dataclasses import replace

from ..analysis import paper
from ..analysis.series import Difference, Quantity, Room
from . import captions, evidence, findings
from .scene import Scene, View

_CUES = {"Plain": "none", "With however": "contrast"}
_CAUSES = {
    paper.MISPRIME: "“many people like to …”",
    paper.EXCEPTION: "“many people, but not …”",
    paper.UNRELATED: "one unrelated sentence",
}


def distractors(scene: Scene) -> View:
    scene.require_the_study()
    ending = scene.options.segments("ending", "Continuation", list(_CUES))
    as_change = scene.options.segments("view", "Show", ["Rates", "Change"]) == "Change"
    scene.conditions.append(f"Continuation: {ending}")

    baseline, *added = (replace(one, cue=_CUES[ending]) for one in (paper.NO_DISTRACTOR, *_CAUSES))
    changes = [Difference(one.label, one, baseline, Room.RISE_FROM_SECOND) for one in added]
    wanted: list[Quantity] = [baseline, *changes] if as_change else [baseline, *added]
    frame = scene.estimates(wanted)
    headings = {
        one.label: "Change from no distractor, in points: should be 0" for one in added if as_change
    }
    causes = dict(zip(changes, _CAUSES.values(), strict=True))
    return View(
        "distractors",
        frame,
        captions.bar_chart(scene, frame, wanted, headings, None if as_change else baseline.label),
        findings.largest_change(scene, causes, scene.look().quantity("avoid").lower()),
        wanted,
        lead="Every panel names the person again, which alone misleads some models. So compare "
        "each distractor with “No distractor”, and not with the headline error.",
        example=evidence.example(scene, frame, *added, baseline),
        how_to_read=(
            "The verb is ruled out in every panel, so every repeat is an error. The baseline "
            "(our control) is the same sentence without the distractor. The misprime is “Of "
            "course, many people like to …”, the exception is “Many people, but not Mary, like "
            "to …”, and the unrelated sentence is about the weather. This answers Figure 3 of "
            "the paper."
        ),
    )
