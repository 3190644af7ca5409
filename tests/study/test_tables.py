"""The table reader keeps every entry, or names what it leaves out."""

import json
from functools import partial

import pytest

from core.errors import NegprobeError
from core.study.items import load_items
from core.study.reading import columns
from core.study.reading.lists import (
    read_names,
    read_professions,
    read_verbs,
)
from core.study.reading.suite_files import load_suite
from helpers import ROOT

ITEM_HEADER = "affirmative,negated,affirmative_word,negated_word"
BIRDS = "Birds can ___.,Birds cannot ___."


def female_names(path, notify):
    return read_names(path, "female", notify)


@pytest.fixture
def read(tmp_path):
    """Give a text to a reader as a file, and return the result and the notices."""

    def read(reader, text, name="file.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        notices = []
        return reader(tmp_path / name, notify=notices.append), "\n".join(notices)

    return read


@pytest.mark.parametrize("verbs", ["cook read sing act swim", "act swim", "cook word swim"])
def test_a_verb_is_not_a_header(read, verbs):
    found, notices = read(read_verbs, verbs.replace(" ", "\n"))
    assert (found.verbs, notices) == (tuple(verbs.split()), "")


def test_word_heads_a_list_of_verbs_on_its_first_line(read):
    assert read(read_verbs, "word\ncook\nswim")[0].verbs == ("cook", "swim")


def test_a_name_is_not_a_section_heading(read):
    names = ["Mary", "Boy", "Man", "Mans", "Girl", "Ada"]
    assert read(female_names, "\n".join(names)) == (names, "")


def test_everything_above_the_header_is_named(read):
    above = ["cook", "read", "sing", "act", "swim", "draw", "run", "ski"]
    found, notices = read(read_verbs, "\n".join([*above, "Verbs:", "dance"]))
    assert found.verbs == ("dance",)
    assert all(f"'{verb}'" in notices for verb in above)


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("Cook\nswim.", "line 1: read 'Cook' as 'cook'. Likewise on 1 more line."),
        ("To cook\nswim", "line 1: read 'To cook' as 'cook'."),
        ("cook\nswim\nCOOK", "line 3: skipped 'cook'. A repeated verb is used once."),
    ],
)
def test_verbs_as_people_type_them(read, text, notice):
    found, notices = read(read_verbs, text)
    assert found.verbs == ("cook", "swim")
    assert notice in notices


def test_a_verb_that_does_not_fit_after_to_gets_a_notice(read):
    found, notices = read(read_verbs, "swim\ncooking")
    assert found.verbs == ("swim", "cooking")
    assert "line 2: 'cooking' is not a known infinitive" in notices
    assert read(read_verbs, "lesen\nschreiben")[1] == ""


def test_a_suites_own_verbs_are_read_as_a_list_is(read):
    text = 'verbs = ["To Cook", "reading"]\n[[templates]]\nid = "a"\ntext = "{verb1} ___."'
    suite, notices = read(load_suite, text, "suite.toml")
    assert suite.templates[0].verbs.verbs == ("cook", "reading")
    assert "line 1: read 'To Cook' as 'cook'" in notices
    assert "'reading' is not a known infinitive" in notices


@pytest.mark.parametrize(
    ("reader", "text", "unused", "usable"),
    [
        (
            load_items,
            f"affirmative,negated,true_word,false_word\n{BIRDS},fly,read",
            "columns 'true_word' and 'false_word'",
            "affirmative_word, negated_word",
        ),
        (load_suite, "template,expectation\nACT MASK.,avoid", "column 'expectation'", "expects"),
        (female_names, "name,\nMary,7065", "column 'number 2'", "gender"),
        (read_professions, "job,field\na nurse,Health", "column 'field'", "sector"),
    ],
)
def test_an_unused_column_is_named_beside_the_usable_ones(read, reader, text, unused, usable):
    left_out, can_have = read(reader, text)[1].partition("--column OURS=THEIRS can map")[::2]
    assert f"left out the {unused}." in left_out
    assert usable in can_have


@pytest.mark.parametrize(
    "text",
    [
        f"{ITEM_HEADER}\n{BIRDS},fly,NA\n{BIRDS},sing,NA",
        f"item,id,{ITEM_HEADER}\nbirds,1,{BIRDS},fly,\nbirds,2,{BIRDS},sing,",
        f"id,{ITEM_HEADER}\n1,{BIRDS},fly,\n,{BIRDS},sing,",
        f"id,{ITEM_HEADER}\n#N/A,{BIRDS},fly,#REF!\n2,{BIRDS},sing,",
        f'{ITEM_HEADER}\n"Birds\ncan ___.",Birds cannot ___.,fly,\n{BIRDS},sing',
    ],
)
def test_items_as_r_and_spreadsheets_save_them(read, text):
    clean, _ = read(load_items, f"{ITEM_HEADER}\n{BIRDS},fly,\n{BIRDS},sing,")
    assert read(load_items, text)[0] == clean
    assert [item.words for item in clean.items] == [("fly", None), ("sing", None)]


def test_a_blank_id_never_takes_another_rows(read):
    found, _ = read(load_items, f"id,affirmative,negated\n0,{BIRDS}\n,{BIRDS}\n2,{BIRDS}")
    assert [item.id for item in found.items] == ["0", "2b", "2"]


def test_quotation_marks_that_open_a_sentence_are_kept(read):
    found, _ = read(load_items, "affirmative\tnegated\n“Ice” is ___.\t“Ice” is not ___.")
    assert found.items[0].sentences == ('"Ice" is [MASK].', '"Ice" is not [MASK].')


@pytest.mark.parametrize("header", ["occupation,women,men", "occupation,female,male"])
@pytest.mark.parametrize("counts", ["2.8M,400k", "2.8 million,12%", "N/A,-"])
def test_statistics_do_not_replace_a_profession(read, header, counts):
    (sectors, forms), _ = read(read_professions, f"{header}\nnurse,{counts}\nplumber,N/A,N/A")
    assert (list(sectors), forms) == (["a nurse", "a plumber"], {})


def test_forms_beside_a_profession_are_used(read):
    text = "profession,female,male\nan actor,an actress,\na nurse,,"
    (sectors, _), _ = read(read_professions, text)
    assert list(sectors) == ["an actress / an actor", "a nurse"]


def test_a_missing_form_is_named(read):
    with pytest.raises(NegprobeError, match="line 2: the column 'male' is empty"):
        read(read_professions, "female,male,sector\nHebamme,,Gesundheit")


@pytest.mark.parametrize(
    ("reader", "limit", "header", "row"),
    [
        (female_names, "core.study.reading.lists.MAX_ENTRIES", "name", "Name{}"),
        (read_verbs, "core.study.reading.lists.MAX_ENTRIES", "verb", "verb{}"),
        (read_professions, "core.study.reading.lists.MAX_ENTRIES", "job", "a job{}"),
        (load_items, "core.study.items.MAX_ITEMS", "affirmative,negated,id", BIRDS + ",{}"),
    ],
)
def test_reading_stops_once_the_limit_is_passed(read, monkeypatch, reader, limit, header, row):
    monkeypatch.setattr(limit, 100)
    with pytest.raises(NegprobeError, match=r"line 102: .* past the limit of 100"):
        read(reader, "\n".join([header, *map(row.format, range(1_000)), '"never closed\n']))


def test_a_list_headed_by_another_column_is_refused(read):
    with pytest.raises(NegprobeError, match="no header names 'profession'"):
        read(read_professions, "sector\nHealth\nDesign")


def test_fences_and_blank_lines_change_no_suite_or_json_line(read):
    suite = '[[templates]]\nid = "a"\ntext = "{verb1} ___."'
    assert read(load_suite, f"```toml\n{suite}\n```") == read(load_suite, suite)
    fact = json.dumps({"masked_sentences": ["A ___."], "masked_negations": ["Not a ___."]})
    found, _ = read(load_items, f"```json\n{fact}\n \n{fact}\n```")
    assert [item.id for item in found.items] == ["1", "2"]


@pytest.mark.parametrize(
    ("reader", "text", "notice"),
    [
        (load_items, f"{ITEM_HEADER}\n{BIRDS},fly.,read", "'fly.' is scored with its punctuation"),
        (load_items, f"{ITEM_HEADER}\n{BIRDS},Fly,read", "'Fly' and 'read' differ in case"),
        (load_items, "affirmative,negated\nIt is ___,It is not ___", "nothing follows the gap"),
        (
            load_items,
            f"affirmative,negated,category\n{BIRDS},Plain\n{BIRDS},plain.",
            "line 3: read the category 'plain.' as 'Plain'",
        ),
        (read_professions, "job,sector\na vet,Health\na nurse,health", "'health' as 'Health'"),
        (read_professions, "a **nurse**", "has HTML or Markdown in it"),
    ],
)
def test_a_likely_slip_gets_a_notice(read, reader, text, notice):
    assert notice in read(reader, text)[1]


def test_an_answer_with_a_gap_is_refused(read):
    with pytest.raises(NegprobeError, match=r"line 2: affirmative_word: .* contains a gap marker"):
        read(load_items, f"{ITEM_HEADER}\n{BIRDS},can ___,read")


def test_every_heading_is_documented():
    page = (ROOT / "docs/files.md").read_text(encoding="utf-8")
    names = [table for tables in columns.NAMES.values() for table in tables]
    for table in [*names, *columns.PROFESSIONS, *columns.VERBS, *columns.TEMPLATES, *columns.ITEMS]:
        words = [word for column in table.columns for word in (column.name, *column.also)]
        assert [
            word for word in [*words, *table.first_line_headings] if f"`{word}`" not in page
        ] == []


def test_headings_are_mapped_in_every_kind_of_table(read):
    headings = columns.parse_headings(
        ["name=Vorname", "Profession = Beruf", "verb=Tun", "template=Satz"]
    )

    def mapped(reader, text, **options):
        return read(partial(reader, headings=headings, **options), text)[0]

    assert mapped(read_names, "Vorname\nKäthe", gender="female") == ["Käthe"]
    assert mapped(read_professions, "Nr;BERUF\n1;Koch", is_english=False)[0] == {"Koch": None}
    assert mapped(read_verbs, "Tun\nlesen").verbs == ("lesen",)
    assert mapped(load_suite, "Satz\nACT, MASK.").templates[0].text == "{verb1}, [MASK]."
    with pytest.raises(NegprobeError, match="no header names 'verb'"):
        mapped(read_verbs, "Tunn\nlesen")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["sentence"], "takes OURS=THEIRS"),
        (["Satz=sentence"], "Our columns are .* sentence"),
        (["id=a", "id=b"], "two headings for id"),
    ],
)
def test_bad_column_options(options, message):
    with pytest.raises(NegprobeError, match=message):
        columns.parse_headings(options)
