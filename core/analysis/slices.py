"""Any quantity by sector, profession or verb."""

import pandas as pd

from ..store.queries import Grouping
from .estimates import COLUMNS, EstimateRow, estimate_of, estimate_row
from .results import Results
from .series import Quantity


def by_group(results: Results, quantity: Quantity, by: Grouping) -> pd.DataFrame:
    """A row per model and group, whose name is in `series`.

    `is_sample` is about all of the model's groups together.
    """
    whole = results.estimates([quantity])
    sampled = set(whole["model"][whole["is_sample"].astype(bool)])
    estimator = results.estimator(quantity.sides)
    samples, rows = results.grouped(quantity.sides, by), list[EstimateRow]()
    for model, group in dict.fromkeys((model, group) for model, _, group in samples):
        keys = [(model, side, group) for side in quantity.sides]
        found = [samples[key] for key in keys if key in samples]
        if len(found) < len(keys):
            continue
        if by == "verb":  # it may have gone to thirty women and one man
            found = [sample.by_sentence() for sample in found]
        if by == "verb" and len(results.sectors) > 1:
            # One profession may be all that got this verb, but the rate stands for any that might.
            estimate = estimate_of(found)
        else:
            estimate = estimator.estimate([key[:2] for key in keys], found)
        if estimate:
            incomplete = by != "verb" and any(map(results.lacks_templates, quantity.sides, found))
            row = estimate_row(model, quantity, estimate, incomplete, model in sampled)
            rows.append(row | {"series": group})
    return pd.DataFrame(rows, columns=COLUMNS)
