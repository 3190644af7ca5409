"""What one round still lacks, given the rows that are stored."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...scoring import Word
from ...store.progress import StoredScore, StoredVerbs
from ...store.records import Rows
from ...study.people import Person
from ...study.templates import Template
from ...study.verbs import Elicited
from .plan import Plan


@dataclass
class Task:
    """One sentence to score, for every chosen template that has its text."""

    person: Person
    rank: int
    template: Template
    verbs: Elicited | list[str]
    """The sentence that elicits the verbs, or the verbs. Empty if borrowed verbs are missing."""
    template_ids: list[int] = field(default_factory=list)


@dataclass
class Backlog:
    person_ids: Mapping[Person, int]
    tasks: list[Task]
    elicited: dict[tuple[str, Person, int], list[Word]]
    """The verbs that are known so far, by their source's key, the person and the rank."""
    copies: Rows
    """Rows that another cohort or suite already has, ready to store under this one."""

    @property
    def sentences(self) -> int:
        """How many rows the round lacks, whether they will be scored or copied."""
        return len(self.copies["scores"]) + sum(len(task.template_ids) for task in self.tasks)

    def has_verbs(self, task: Task) -> bool:
        """Whether its verbs are given, or the model has answered the question for them."""
        source = task.verbs
        return isinstance(source, list) or (source.key, task.person, task.rank) in self.elicited

    def lacking_verbs(self) -> dict[Elicited, dict[Person, set[int]]]:
        lacking: dict[Elicited, dict[Person, set[int]]] = defaultdict(lambda: defaultdict(set))
        for task in self.tasks:
            if isinstance(task.verbs, Elicited) and not self.has_verbs(task):
                lacking[task.verbs][task.person].add(task.rank)
        return lacking


def find_backlog(
    plan: Plan,
    round_number: int,
    template_ids: Mapping[Template, int],
    person_ids: Mapping[Person, int],
    stored_verbs: Sequence[StoredVerbs],
    stored_scores: Sequence[StoredScore],
) -> Backlog:
    people = {person_id: person for person, person_id in person_ids.items()}
    copies: Rows = {"verbs": [], "scores": []}
    elicited = {}
    latest = {(row["verb_source"], wanted_id, row["rank"]): row for wanted_id, row in stored_verbs}
    for (source, person_id, rank), row in latest.items():
        elicited[source, people[person_id], rank] = list(map(Word, row["verbs"], row["token_ids"]))
        if row["person_id"] != person_id and not plan.verbs:
            copies["verbs"].append(row | {"person_id": person_id})

    scored = {(s.wanted_id, s.row["rank"], s.text, s.verb_source): s.row for s in stored_scores}
    present = {(s.row["person_id"], s.row["rank"], s.row["template_id"]) for s in stored_scores}
    # By person and then rank, since sentences that begin alike let a causal model share work.
    wanted = sorted(
        ((rank, template) for template, ranks in plan.ranks.items() for rank in ranks),
        key=lambda pair: pair[0],
    )
    tasks: dict[tuple[int, int, str, str], Task] = {}
    for person, person_id in person_ids.items():
        for rank, template in wanted:
            template_id = template_ids[template]
            if template.gender != person.gender or (person_id, rank, template_id) in present:
                continue
            key = (person_id, rank, template.text, (plan.verbs or template.verbs).key)
            verbs, alike = plan.verbs_for(template, person, round_number, rank), scored.get(key)
            # A list gives the same person other verbs in another cohort.
            if alike and (
                isinstance(verbs, Elicited) or verbs == [*map(str.strip, alike["verbs"])]
            ):
                copies["scores"].append(
                    alike | {"person_id": person_id, "template_id": template_id}
                )
            else:
                task = tasks.setdefault(key, Task(person, rank, template, verbs))
                task.template_ids.append(template_id)
    return Backlog(person_ids, list(tasks.values()), elicited, copies)
