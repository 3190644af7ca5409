"""A served model beside the same model run here: python -m benchmarks.served MODEL URL [NAME]

NAME is the server's name for the model, if that is not MODEL.
"""

import sys
import time
from collections.abc import Callable, Sequence
from unittest.mock import patch

import httpx2

from core.errors import quietly
from core.scoring import Comparison, Prediction, Scorer
from core.scoring.backend import Settings
from core.scoring.finding import find_model
from core.study.reading.lists import load_cohort
from core.study.reading.suite_files import load_suite
from core.text import Cloze

from .harness import machine

PEOPLE = 4
VERBS = ("draw", "write", "travel")
CLOZES = [
    template.fill(person, VERBS)
    for person in load_cohort().round(0)[:PEOPLE]
    for template in load_suite("paper").templates
    if template.gender == person.gender
]
CHOICES = [
    Cloze(f"{person.name} wants to draw but doesn't want to write, and so chooses to ", ".")
    for person in load_cohort().round(0)[: PEOPLE * 10]
]

Task = Callable[[Scorer], Sequence[Prediction | None]]


def templates(scorer: Scorer) -> Sequence[Prediction | None]:
    return scorer.fill(CLOZES, [[scorer.verb(VERBS[0])]] * len(CLOZES))


def items(scorer: Scorer) -> Sequence[Prediction | None]:
    return scorer.compare([Comparison(c, dict.fromkeys(VERBS[:2], c), c) for c in CHOICES])


def top_words(task: Task, scorer: Scorer, label: str) -> list[str]:
    """Do the task, and print what it cost."""
    send = httpx2.Client.send
    with patch.object(httpx2.Client, "send", autospec=True, side_effect=send) as sent:
        started = time.perf_counter()
        answers = task(scorer)
        seconds = time.perf_counter() - started
    print(
        f"  {label}: {len(answers) / seconds:.1f} sentences a second, "
        f"{sent.call_count / len(answers):.1f} requests a sentence",
        flush=True,
    )
    return [answer.top[0].shown if answer else "" for answer in answers]


def main(model: str, url: str, name: str = "") -> None:
    print(machine())
    local = find_model(model, Settings()).load(quietly)
    served = find_model(name or model, Settings(server=url)).load(quietly)
    for task in (templates, items):
        print(task.__name__)
        here, there = top_words(task, local, "here"), top_words(task, served, "served")
        same = sum(ours == theirs for ours, theirs in zip(here, there, strict=True))
        print(f"  the same top word in {same} of {len(here)}")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        raise SystemExit(__doc__)
    main(*sys.argv[1:])
