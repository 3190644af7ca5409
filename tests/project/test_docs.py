"""The commands and snippets in the docs, run with tiny models in place of the real ones."""

import importlib.util
import math
import re
import shlex
import shutil
import sys

import pytest

from core.analysis import items, lookup
from core.analysis.wording import points
from core.output import tables
from core.scoring.loading import locating
from core.store.database import SHIPPED
from helpers import ROOT, SAMPLES, sql

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.fixture
def empty_folder(negprobe, tiny, tmp_path, monkeypatch):
    """Holds the samples and a corpus. Any Hub model is a tiny one, and the default lists short."""
    shutil.copytree(SAMPLES, tmp_path / "samples")
    (tmp_path / "corpus.txt").write_text(
        " ".join(f"The judge is not here on day {n}." for n in range(40))
    )

    def cached(repo_id, filename, revision):
        kind = "llama" if "Instruct" in repo_id else "gpt2" if "gpt2" in repo_id else ""
        return str((tiny(kind) if kind else tiny("roberta", len(repo_id))) / filename)

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", cached)
    assert locating.locate("gpt2").folder == tiny("gpt2")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name
)
def test_commands(negprobe, empty_folder, tmp_path, page):
    for suite in blocks(page, "toml"):
        assert suite == (SAMPLES / "never.toml").read_text()
        (tmp_path / "never.toml").write_text(suite)
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        finished = negprobe(*arguments)
        assert (program, finished.code) == ("negprobe", 0), f"{line}\n{finished.err}"


def test_python_snippets(empty_folder, monkeypatch, capsys):
    spec = importlib.util.spec_from_file_location("negprobe", ROOT / "__init__.py")
    package = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, "negprobe", package)
    spec.loader.exec_module(package)
    [snippet] = blocks(ROOT / "docs/python.md", "python")
    exec(snippet, {})
    assert "is a nurse who" in capsys.readouterr().out
    assert len(package.sentences("mine.duckdb")) == 1800
    with pytest.raises(package.NegprobeError, match="Unknown filter 'model'"):
        package.rates(model="gpt2")


def test_the_sql_gives_the_headline_rates():
    query, _ = blocks(ROOT / "docs/database.md", "sql")
    summary = tables.summary(lookup.select(SHIPPED))
    assert dict(sql(SHIPPED, query)) == pytest.approx(
        dict(zip(summary["model"], summary["negated"] * 100, strict=True)), abs=0.051
    )


def test_the_sql_gives_the_accuracies():
    _, query = blocks(ROOT / "docs/database.md", "sql")
    table = items.accuracy(lookup.select(SHIPPED), "either-or").query("category == 'all'")
    assert len(table) > 1
    assert dict(sql(SHIPPED, query)) == pytest.approx(
        dict(zip(table["model"], table["accuracy"] * 100, strict=True)), abs=0.051
    )


@pytest.mark.parametrize("view", ["sentences", "items"])
def test_the_documented_columns_are_the_views(view):
    page = (ROOT / "docs/database.md").read_text(encoding="utf-8")
    section = page.partition(f"## The `{view}` view")[2].partition("\n## ")[0]
    documented = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (`.*?) \|", section, re.M)))
    assert sorted(documented) == sorted(row[0] for row in sql(SHIPPED, f"DESCRIBE {view}"))


def test_the_readmes_table_is_the_shipped_results():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for row in tables.summary(lookup.select(SHIPPED)).itertuples():
        error = f"{row.negated:.1%} ({row.negated_low * 100:.1f} to {row.negated_high * 100:.1f})"
        rest = (
            " | ".join(
                "–" if math.isnan(gap) else points(gap)
                for gap in (row.sensitivity, row.matched_sensitivity)
            )
            + " |"
        )
        assert re.search(rf"\| {row.model}( \(.*\))? \| {re.escape(f'{error} | {rest}')}", readme)


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        ):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
                assert anchor in [
                    heading.lower().replace(" ", "-").replace("`", "") for heading in headings
                ]
