"""A table gives the same result in every kind of file, and no file gets past the limits."""

import zipfile

import openpyxl
import pandas as pd
import pytest

from core.errors import NegprobeError
from core.study.items import load_items
from core.study.reading.lists import read_names, read_professions, read_verbs
from core.study.reading.suite_files import load_suite
from helpers import SAMPLES


def male_names(path):
    return read_names(path, "male")


def titled_workbook(frame, path):
    """The table off the corner, under a title, with an empty row in it, and after other sheets."""
    blank = [None] * len(frame.columns)
    [first, *others] = frame.to_numpy().tolist()
    rows = [["Material for study two", *blank[1:]], blank, list(frame), first, blank, *others]
    with pd.ExcelWriter(path) as book:
        pd.DataFrame().to_excel(book, sheet_name="Empty")
        pd.DataFrame({"Notes": ["Checked in May"]}).to_excel(book, sheet_name="Notes")
        pd.DataFrame(rows).to_excel(book, sheet_name="Data", header=False, index=False, startcol=1)


WRITERS = [
    ("xlsx", titled_workbook),
    ("ods", titled_workbook),
    ("json", lambda frame, path: frame.to_json(path, orient="records", indent=1)),
    ("json", lambda frame, path: frame.to_json(path)),
    ("json", lambda frame, path: frame.to_json(path, orient="table")),
    ("jsonl", lambda frame, path: frame.to_json(path, orient="records", lines=True)),
    ("parquet", lambda frame, path: frame.to_parquet(path)),
]


@pytest.mark.parametrize(("suffix", "write"), WRITERS)
@pytest.mark.parametrize(
    ("reader", "sample", "delimiter"),
    [
        (load_items, "french-items.csv", ";"),
        (load_suite, "refuses.csv", ";"),
        (male_names, "german-names.csv", ","),
        (read_professions, "professions.csv", ","),
    ],
)
def test_every_container_gives_the_csvs_result(tmp_path, suffix, write, reader, sample, delimiter):
    path = (tmp_path / sample).with_suffix(f".{suffix}")
    write(pd.read_csv(SAMPLES / sample, sep=delimiter), path)
    assert reader(path) == reader(SAMPLES / sample)


@pytest.mark.parametrize(("suffix", "write"), WRITERS)
def test_number_like_cells_stay_as_they_were_typed(tmp_path, suffix, write):
    columns = {"id": ["007", "1e3"], "sentence": "It is ___.", "group": [1, None]}
    write(
        pd.DataFrame(columns | {"true_word": [4, 10], "false_word": [2.5, 3]}),
        tmp_path / f"a.{suffix}",
    )
    found = [(i.id, i.group, *i.sides[0][2:]) for i in load_items(tmp_path / f"a.{suffix}").items]
    assert found == [("007", "1", "4", "2.5"), ("1e3", None, "10", "3")]


def workbook(path, hidden=(), **sheets):
    book = openpyxl.Workbook()
    for name, values in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for place, value in values.items():
            sheet[place] = value
    book.save(path)
    return path


def test_a_plain_list_in_a_workbook(tmp_path):
    cells = {"B1": "Verbs for study two", "B3": "cook", "B4": "swim"}
    path = workbook(tmp_path / "a.xlsx", ["Old"], Old={"A1": "verb", "A2": "run"}, New=cells)
    assert read_verbs(path, print).verbs == ("cook", "swim")


@pytest.mark.parametrize("heading", ["name", "Bob"])
def test_two_sheets_that_could_be_meant_are_named(tmp_path, heading):
    cells = {"A1": heading, "A2": "Jim"}
    with pytest.raises(NegprobeError, match="has the sheets 'May' and 'June'"):
        male_names(workbook(tmp_path / "a.xlsx", May=cells, June=cells))


def test_a_fault_in_a_workbook_is_found_by_sheet_and_row(tmp_path):
    with pytest.raises(NegprobeError, match=r"a.xlsx, sheet 'May', row 7: name: .* limit of 100"):
        male_names(workbook(tmp_path / "a.xlsx", May={"C3": "name", "C7": "x" * 101}))


def test_a_workbook_that_unpacks_to_too_much_is_never_opened(tmp_path, monkeypatch):
    path = workbook(tmp_path / "a.xlsx", May={"A1": "Jim"})
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet9.xml", b" " * 200_000_001)
    monkeypatch.delattr("subprocess.Popen")
    with pytest.raises(NegprobeError, match="unpacks to more than the limit of 200 MB"):
        male_names(path)


@pytest.mark.parametrize("corner", ["CZ900000", "XFD1048576"])
def test_one_far_cell_does_not_fill_the_memory(tmp_path, monkeypatch, corner):
    monkeypatch.setattr("core.study.reading.containers.MAX_WORKBOOK_MEMORY", 100_000_000)
    with pytest.raises(NegprobeError, match="limit"):
        male_names(workbook(tmp_path / "a.xlsx", May={"A1": "Jim", corner: "x"}))


def test_a_parquet_file_of_too_many_rows(tmp_path):
    pd.DataFrame({"name": pd.Categorical(["Jim"] * 2_000_001)}).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(NegprobeError, match="limit of 2,000,000 rows"):
        male_names(tmp_path / "a.parquet")


@pytest.mark.parametrize(
    ("opening", "repeated", "message"),
    [
        (b"", b"word ", "line 1: the line is past the limit"),
        (b"", b"\n", "limit of 2,000,000 lines"),
        (b"[", b"{},", "limit of 2,000,000 rows"),
        (b"[", b"[", "not a table in JSON"),
        (b"PAR1", b"x", "cannot be read as Parquet"),
    ],
)
def test_huge_and_damaged_files(tmp_path, opening, repeated, message):
    (tmp_path / "a").write_bytes(opening + repeated * 2_100_000)
    with pytest.raises(NegprobeError, match=message):
        load_items(tmp_path / "a")
