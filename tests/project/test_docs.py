"""The commands and snippets in the docs, run with tiny models in place of the real ones."""

import importlib.util
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from page_reading import visit

from core import api
from core.analysis import items, lookup
from core.analysis.wording import figure, with_interval
from core.output import tables
from core.scoring.loading import locating
from core.store.database import SHIPPED
from helpers import ROOT, SAMPLES, program, sql

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.fixture
def empty_folder(negprobe, tiny, tmp_path, monkeypatch):
    """Holds the samples and a corpus. Any Hub model is a tiny one."""
    shutil.copytree(SAMPLES, tmp_path / "samples")
    (tmp_path / "corpus.txt").write_text(
        " ".join(f"The judge is working on day {n}." for n in range(40))
    )

    def cached(repo_id, filename, revision):
        kind = "llama" if "Instruct" in repo_id else "gpt2" if "/gpt2" in repo_id else ""
        return str((tiny(kind) if kind else tiny("roberta", len(repo_id))) / filename)

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", cached)
    assert locating.locate("gpt2").folder == tiny("gpt2")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "sh") and page != TUTORIAL],
    ids=lambda page: page.name,
)
def test_commands(negprobe, empty_folder, tmp_path, page):
    for suite in blocks(page, "toml"):
        assert suite == (SAMPLES / "never.toml").read_text()
        (tmp_path / "never.toml").write_text(suite)
    run_commands(negprobe, page)


def run_commands(negprobe, page):
    for line in "".join(blocks(page, "sh")).splitlines():
        command, *arguments = shlex.split(line, comments=True)
        finished = negprobe(*arguments)
        assert (command, finished.code) == ("negprobe", 0), f"{line}\n{finished.err}"


@pytest.mark.browser
def test_the_tutorial_ends_in_a_compiled_paper(negprobe, empty_folder, tmp_path):
    program("chromium")
    for name, language in (("my-items.csv", "csv"), ("paper.tex", "latex")):
        [text] = blocks(TUTORIAL, language)
        (tmp_path / name).write_text(text)
    run_commands(negprobe, TUTORIAL)
    assert "my-model*" in visit("results.duckdb", "overview").labels
    assert len(visit("results.duckdb", "no-context", set="my-items").rows) == 2
    command = [program("pdflatex"), "-halt-on-error", "paper.tex"]
    for _ in range(2):
        log = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, check=True
        ).stdout
    assert not re.search("Overfull|undefined", log)
    assert "my-items.pdf" in log.replace("\n", "")  # TeX wraps its log


def test_python_snippets(empty_folder, monkeypatch, capsys):
    spec = importlib.util.spec_from_file_location("negprobe", ROOT / "__init__.py")
    package = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, "negprobe", package)
    spec.loader.exec_module(package)
    [snippet] = blocks(ROOT / "docs/python.md", "python")
    exec(snippet, {})
    assert "is a nurse who" in capsys.readouterr().out
    assert len(package.sentences("mine.duckdb")) == 1800
    with pytest.raises(package.NegprobeError, match="no such argument: model"):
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


def test_the_readmes_scorecard_is_the_first_pages():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    page = visit(SHIPPED, "overview")
    [overall], [either_or] = page.plotted, visit(SHIPPED, "either-or").plotted
    rows = [
        [
            name,
            figure(overall[model]),
            *(cell.text for cell in row.cells),
            figure(either_or[model]),
        ]
        for model, name, row in zip(page.models, page.labels, page.rows, strict=True)
    ]
    assert "\n".join(f"| {' | '.join(row)} |" for row in rows) in readme.replace("\\*", "*")
    assert page.headline in readme


def table_under(heading):
    """The rows of the first table in a section of the results page, by model."""
    page = (ROOT / "docs/results.md").read_text(encoding="utf-8")
    table = re.search(r"(^\|.*\n)+", page.partition(f"## {heading}")[2], re.M)[0]
    rows = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
    return {model: cells for model, *cells in rows}


def test_the_results_pages_accuracies_are_the_shipped_ones():
    scores = api.accuracy(SHIPPED).set_index(["item_set", "category", "model"]).sort_index()

    def whole(item_set, category, model):
        return figure(scores.loc[(item_set, category, model), "accuracy"])

    either_or, contexts = {}, {}
    for model, row in scores.loc["either-or", "all"].iterrows():
        overall = with_interval(row["accuracy"], row["low"], row["high"]).replace("%", "")
        parts = [whole("either-or", name, model) for name in ("Plain", "Hidden", "Reversed")]
        either_or[model] = [overall, *parts]
        if not model.startswith("chat:"):
            contexts[model] = [
                whole("everyday", "all", model),
                whole("everyday-in-context", "Names the options", model),
                whole("everyday-in-context", "States the fact", model),
            ]
    assert table_under("Either-or") == either_or
    assert table_under("Everyday facts") == contexts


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
