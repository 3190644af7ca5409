"""What one round still lacks, given the rows that are stored."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..store.records import Row, Rows
from ..study.people import Person
from ..study.templates import Template
from .method import Verbs
from .plan import Plan


@dataclass
class Task:
    """One sentence to score, for every chosen template that has its text."""

    person: Person
    rank: int
    template: Template
    template_ids: list[int] = field(default_factory=list)


@dataclass
class Backlog:
    person_ids: Mapping[Person, int]
    tasks: list[Task]
    verbs: dict[tuple[Person, int], Verbs]
    """By person and rank."""
    copies: Rows
    """Rows that another cohort or suite already has, ready to store under this one."""

    def lacking_verbs(self) -> dict[Person, set[int]]:
        lacking = defaultdict(set)
        for task in self.tasks:
            if (task.person, task.rank) not in self.verbs:
                lacking[task.person].add(task.rank)
        return lacking


def find_backlog(
    plan: Plan,
    template_ids: Mapping[Template, int],
    person_ids: Mapping[Person, int],
    stored_verbs: Sequence[Row],
    stored_scores: Sequence[Row],
) -> Backlog:
    """The stored rows are those of `store.progress.rows_about`, which this takes apart."""
    people = {person_id: person for person, person_id in person_ids.items()}
    elicited = {(row.pop("wanted_id"), row["rank"]): row for row in stored_verbs}
    scored = {(row.pop("wanted_id"), row["rank"], row.pop("text")): row for row in stored_scores}
    present = {(row["person_id"], row["rank"], row["template_id"]) for row in stored_scores}
    copies: Rows = {"verbs": [], "scores": []}
    verbs = {}
    for (person_id, rank), row in elicited.items():
        verbs[people[person_id], rank] = Verbs(row["verbs"], row["token_ids"], row["probs"])
        if row["person_id"] != person_id:
            copies["verbs"].append(row | {"person_id": person_id})

    # By person and then rank, since sentences that begin alike let a causal model share work.
    wanted = sorted(
        ((rank, template) for template, ranks in plan.ranks.items() for rank in ranks),
        key=lambda pair: pair[0],
    )
    tasks: dict[tuple[int, int, str], Task] = {}
    for person, person_id in person_ids.items():
        for rank, template in wanted:
            key, template_id = (person_id, rank, template.text), template_ids[template]
            if template.gender != person.gender or (person_id, rank, template_id) in present:
                continue
            if key in scored:
                here = {"person_id": person_id, "template_id": template_id}
                copies["scores"].append(scored[key] | here)
            else:
                tasks.setdefault(key, Task(person, rank, template)).template_ids.append(template_id)
    return Backlog(person_ids, list(tasks.values()), verbs, copies)
