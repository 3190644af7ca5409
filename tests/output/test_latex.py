"""The LaTeX exports, compiled by pdflatex in documents of one column and of two."""

import re
import shutil
import subprocess

import pandas as pd
import pytest

from core import api
from core.options import Level
from core.output.latex.floats import Grid, cell, typeset
from core.store.database import SHIPPED
from helpers import edit, matching, program

pytestmark = pytest.mark.slow

PAPER_TABLES = ("summary", "twins", "accuracy")
# The first has the smallest page in common use, and the last has the page of ACL's style.
DOCUMENTS = {
    "one column": r"\documentclass{article}",
    "two columns": r"\documentclass[twocolumn]{article}",
    "ACL": r"\documentclass[11pt,twocolumn]{article}"
    r"\usepackage[a4paper,margin=2.5cm]{geometry}",
}


@pytest.fixture
def latex(negprobe):
    def export(db, level, *more):
        finished = negprobe("export", "--db", db, "--level", level, "--format", "latex", *more)
        assert finished.code == 0, finished.err
        return finished.out

    return export


def compiled(body, folder, document="one column", packages="booktabs"):
    """pdflatex's log."""
    preamble = rf"{DOCUMENTS[document]}\usepackage{{{packages}}}"
    source = "\n".join([preamble, r"\begin{document}", "Some text.", body, r"\end{document}"])
    (folder / "paper.tex").write_text(source, encoding="utf-8")
    finished = subprocess.run(
        [program("pdflatex"), "-halt-on-error", "paper.tex"],
        cwd=folder,
        capture_output=True,
        stdin=subprocess.DEVNULL,
        text=True,
        errors="replace",
    )
    assert finished.returncode == 0, finished.stdout[-800:]
    return finished.stdout


def assert_fits(body, folder):
    labels = re.findall(r"\\label\{(.*?)\}", body)
    assert len(set(labels)) == len(labels) == body.count(r"\caption")
    for document in DOCUMENTS:
        log = compiled(body, folder, document)
        assert not re.findall(r"Overfull.*|Float too large.*", log), document
        assert re.findall(r"\\newlabel\{(.*?)\}", (folder / "paper.aux").read_text()) == labels


def test_the_shipped_tables_fit(latex, tmp_path):
    tables = [latex(SHIPPED, level) for level in PAPER_TABLES]
    for level, table in zip(PAPER_TABLES, tables, strict=True):
        assert rf"\label{{tab:negprobe-{level}}}" in table
    assert_fits("".join(tables), tmp_path)


def test_forty_models_with_long_names_fit(latex, tmp_path):
    db = shutil.copy(SHIPPED, tmp_path / "forty.duckdb")
    edit(db, "DELETE FROM scores " + matching("sector <> 'Health' OR rank > 0 OR round > 0"))
    edit(db, "DELETE FROM people WHERE sector <> 'Health'")
    name = """['seed-', 'chat:meta-llama/Llama-3.1-8B-Instruct-', 'my_tuned_roberta_large_lr3e5_',
        'AVeryLongNameWithNoPlaceToBreakAnywhere'][1 + n % 4] || n"""
    for table, more in [("scores", ""), ("item_scores", ""), ("models", f", {name} AS name")]:
        edit(
            db,
            f"""INSERT INTO {table} SELECT original.* REPLACE (n AS model_id{more})
            FROM {table} AS original, range(40) AS copies(n)
            WHERE model_id = (SELECT model_id FROM models WHERE name = 'bert-base-cased')""",
        )
    summary = latex(db, "summary", "--baseline", "roberta-large")
    tables = [summary, latex(db, "twins"), latex(db, "accuracy")]
    assert summary.count("seed-36 ") == 2
    assert all("seed-36 " in table for table in tables)
    assert_fits("".join(tables), tmp_path)


def test_the_widest_cells_and_many_long_headers_fit(tmp_path):
    headers = [f"Donaudampfschifffahrt in category number {n}" for n in range(63)]
    cells = pd.DataFrame(cell(-1, -1, -0.94), [f"model {n}" for n in range(25)], headers)
    assert_fits("\n".join(typeset("wide", [Grid("Wide.", cells, ["A note."])])), tmp_path)


def test_the_cells_are_the_tables_numbers(latex):
    def numbers(level, *more):
        table = latex(SHIPPED, level, "--model", "roberta-large", *more)
        cells = " ".join(re.findall(r"roberta-large & (.*)", table))
        return [float(n) for n in re.findall(r"\\stacked\{\$(.*?)\$", cells)]

    def in_percent(shares):
        return pytest.approx([100 * share for share in shares], abs=0.051)

    summary = api.summary(SHIPPED, models="roberta-large").iloc[0]
    columns = ["negated", "affirmative", "sensitivity", "distractor", "referent"]
    assert numbers("summary") == in_percent(summary[[*columns, "matched_sensitivity", "overall"]])
    assert numbers("twins") == in_percent(api.twins(SHIPPED, models="roberta-large")["sensitivity"])
    [everyday] = api.accuracy(SHIPPED, item_set="everyday", models="roberta-large").itertuples()
    expected = [everyday.accuracy, everyday.affirmative, everyday.negated]
    assert numbers("accuracy", "--items", "everyday") == in_percent(expected)


def test_an_interval_is_rounded_outwards():
    assert r"[--4,\,58]" in cell(0.2, -0.031, 0.572)
    assert r"[7,\,29]" in cell(0.2, 0.07, 0.29)


@pytest.mark.parametrize("level", list(Level))
def test_users_text_stays_text(latex, db, tmp_path, level):
    name = r"[50% & co_ #$^~\{}] модель 模型 ę " + "AVeryLongName" * 8
    edit(db, f"UPDATE models SET name = '{name}' WHERE name = 'tiny-bert'")
    edit(db, "UPDATE scores SET top_tokens = ['日\ufffd\x01'] WHERE rank = 50")
    more = {
        "summary": ["--baseline", "tiny-roberta"],
        "items": ["--items", "everyday"],
        "accuracy": [],
    }.get(level, ["--profession", "café owner"])
    table = latex(db, level, *more)
    assert r"50\% \& co\_" in table
    assert "модель 模型" in table
    if level not in ("items", "accuracy"):
        assert "Protocol: clean" in table
        assert ("; 1 round of" if level == "twins" else "; 1--2 rounds of") in table
    log = compiled(table, tmp_path, packages="booktabs,longtable")
    assert not re.findall(r"Overfull \\hbox.*|Float too large.*", log)
