"""The pages' rates, in plain SQL."""

from helpers import sql

NEGATED, AFFIRMATIVE = (f"experiment = 1 AND expects = '{kind}'" for kind in ("avoid", "repeat"))
RANK_0 = "rank = 0 AND protocol = 'clean'"
WRONG = "(repeated = (expects = 'avoid'))::INT"
TESTS = {
    "A negation": NEGATED,
    "With a distractor": "experiment = 2 AND suite = 'paper'",
    "No negation": AFFIRMATIVE,
    "Someone else": "experiment = 3 AND suite = 'paper'",
}


def accuracies(db, where):
    return dict(sql(db, f"SELECT model, avg(correct::INT) FROM items WHERE {where} GROUP BY ALL"))


def rate_from_view(db, where, value="repeated::INT"):
    """Per model: the mean over templates of each template's mean."""
    inner = (
        f"SELECT model, avg({value}) AS rate FROM sentences WHERE {where} GROUP BY model, template"
    )
    return dict(sql(db, f"SELECT model, avg(rate) FROM ({inner}) GROUP BY model"))
