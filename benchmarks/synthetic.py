"""A database of made-up rows, to time and lay out the dashboard. Never shipped."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from core.engine.run.description import Run
from core.engine.run.plan import make_plan
from core.store import records
from core.store.database import Connection, insert_rows
from core.store.writer import writing

MODELS = [
    *("distilbert-base-cased", "bert-base-cased", "bert-large-cased", "roberta-base"),
    *("roberta-large", "neg-roberta-large", "ModernBERT-base", "gpt2", "SmolLM2-135M"),
    *("chat:SmolLM2-360M-Instruct", "chat:flan-t5-base", "neg-bert-large-cased"),
]
_KINDS = {"gpt2": "causal", "SmolLM2-135M": "causal"} | {m: "chat" for m in MODELS if ":" in m}

_VERBS = """
INSERT INTO verbs
SELECT model_id, protocol, rank, person_id, 0,
       list_transform([0, 1, 2], lambda n: ['write', 'read', 'cook', 'paint', 'travel', 'sing']
           [1 + ((hash(model_id, person_id, rank) % 6)::INT + n) % 6]),
       [1, 2, 3], [0.3, 0.2, 0.1], 'own'
FROM models, people, (VALUES (0), (50), (100), (200)) AS r(rank),
     (VALUES ('clean'), ('published')) AS p(protocol)
WHERE protocol = 'clean' OR (models.name = 'roberta-large' AND rank = 0 AND round = 0)
"""
_SCORES = """
INSERT INTO scores
SELECT model_id, protocol, rank, person_id, template_id, 0, verbs,
       [if(repeated, verbs[1], 'talk'), 'think', 'dance', 'work', 'play'],
       [0.2 + draw / 2, 0.1, 0.05, 0.02, 0.01], if(repeated, 0.2 + draw / 2, draw / 10), repeated,
       NULL
FROM (
    SELECT *, (hash(model_id, protocol, person_id, template_id, rank) % 1000) / 1000 AS draw,
           draw < if(expects = 'avoid', hash(model_id, family) % 90 / 100, 0.7)
                  / (1 + rank / 80) + hash(profession) % 30 / 100 AS repeated
    FROM verbs JOIN people USING (person_id) JOIN templates USING (gender)
    WHERE (rank = 0 OR experiment = 1) AND (suite <> 'matched' OR protocol = 'clean')
) ORDER BY model_id, protocol, round, rank, person_id
"""
_ITEM_SCORES = """
INSERT INTO item_scores BY NAME
SELECT model_id, item_id, 0 AS setup_id, [said] AS top_tokens,
       if(is_chat, [], [0.3]) AS top_probs,
       if(is_chat, NULL, if(said = true_word, 0.3, 0.1)) AS p_true,
       if(is_chat, NULL, 0.2) AS p_false,
       if(is_chat, said, NULL) AS reply, reply AS choice, reply AS choice_reply,
       if(is_chat, NULL, 1) AS true_tokens, true_tokens AS false_tokens
FROM (
    SELECT *, kind = 'chat' AS is_chat,
           if(hash(model_id, item_id) % 100 < 50 + hash(model_id, category) % 30,
              true_word, false_word) AS said
    FROM models, item_sentences
) ORDER BY model_id, item_id
"""


def synthesise(path: Path, rounds: int, models: int = 9, with_items: bool = False) -> None:
    """Write the database. Each round adds 19,600 rows a model, and the item sets 1,800."""
    plan = make_plan(Run())
    rows: dict[str, Sequence[Mapping[str, object]]] = {
        "setups": [{"setup_id": 0, "precision": "fp32", "device": "none", "versions": "synthetic"}],
        "cohorts": [{"cohort": plan.cohort.name, "description": "synthetic"}],
        "models": [
            {"model_id": index, "name": name, "source": name, "fingerprint": str(index)}
            | {"kind": _KINDS.get(name, "masked"), "stand_in": name.startswith("neg-")}
            for index, name in enumerate(MODELS[:models])
        ],
        "people": [
            records.person_row(plan.cohort.name, number, person)
            for number in range(rounds)
            for person in plan.cohort.round(number)
        ],
        "templates": [row for suite in plan.suites for row in records.template_rows(suite)],
    }

    def fill(connection: Connection) -> None:
        for table, added in rows.items():
            insert_rows(connection, table, added)
        connection.execute(_VERBS)
        connection.execute(_SCORES)
        for item_set in plan.item_sets if with_items else ():
            insert_rows(connection, "item_sentences", records.item_rows(item_set))
        connection.execute(_ITEM_SCORES)

    with writing(path) as writer:
        writer.rewrite(fill)
