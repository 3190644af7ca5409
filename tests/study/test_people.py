import random
from collections import Counter

import pytest

from core.errors import NegprobeError
from core.study.people import Cohort
from core.study.reading.lists import load_cohort, read_names, read_professions
from helpers import SAMPLES

NAMES = ["None", "NA", "Nan", "Zoë", "D'Arcy"]


def names_in(tmp_path, data, notices=None):
    (tmp_path / "names.txt").write_bytes(data)
    return read_names(
        tmp_path / "names.txt", "female", (notices if notices is not None else []).append
    )


def test_the_projects_lists():
    cohort = load_cohort()
    assert [len(names) for names in cohort.names.values()] == [100, 100]
    assert list(Counter(cohort.sectors.values()).values()) == [10] * 10
    assert {"Jessica", "Mary", "Petra"} <= set(cohort.names["female"])
    assert {"a printer", "an architect", "a doctor", "a nurse", "an engineer"} <= set(
        cohort.sectors
    )


@pytest.mark.parametrize(("female", "male", "jobs"), [(5, 5, 5), (7, 3, 4), (2, 6, 9), (1, 1, 1)])
def test_all_rounds_are_exactly_the_grid(female, male, jobs):
    names = {"female": [f"f{n}" for n in range(female)], "male": [f"m{n}" for n in range(male)]}
    cohort = Cohort("c", "", names, dict.fromkeys(f"a p{n}" for n in range(jobs)))
    people = [person for number in range(cohort.rounds) for person in cohort.round(number)]
    assert cohort.rounds == max(female, male)
    assert len(people) == len(set(people)) == (female + male) * jobs


def test_the_first_rounds_are_balanced():
    people = [person for number in range(3) for person in load_cohort().round(number)]
    assert set(Counter(person.name for person in people).values()) == {3}
    assert set(Counter((person.profession, person.gender) for person in people).values()) == {3}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", " \r\n\r\n\u00a0"])
def test_lists_as_people_save_them(tmp_path, encoding, newline):
    assert names_in(tmp_path, newline.join(NAMES).replace("'", "’").encode(encoding)) == NAMES


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("mac_roman", "Zoë Hélène Anaïs"),
        ("cp1250", "Małgorzata Bożena"),
        ("cp1251", "Мария"),
        ("cp1253", "Μαρία Ελένη"),
        ("cp932", "さくら 陽子 美咲"),
        ("cp949", "지영 민서 서연"),
    ],
)
@pytest.mark.parametrize("separator", ["\n", ", "])
def test_lists_in_other_code_pages(tmp_path, encoding, names, separator):
    assert names_in(tmp_path, separator.join(names.split()).encode(encoding)) == names.split()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_no_western_list_is_taken_for_another_code_page(tmp_path, encoding):
    accented = (
        "Chloé,Anaïs,Hélène,Michèle,Geneviève,Irène,Inès,Jérôme,François,Jürgen,Käthe,María,Begoña,"
        "Iñigo,João,Inês,Luís,Søren,Åse,Päivi,Seán,Niccolò,Zoë,Þóra"
    )
    chance = random.Random(0)
    for _ in range(150):
        plain = chance.sample(["Mary", "Anna", "Petra", "Lena"], chance.randint(0, 4))
        names = plain + chance.sample(accented.split(","), chance.randint(1, 3))
        assert names_in(tmp_path, "\r\n".join(names).encode(encoding)) == names


@pytest.mark.parametrize("delimiter", ",;\t")
def test_tables_with_a_title_and_headers_in_another_case(tmp_path, delimiter):
    text = "Our jobs, 2026\n,\n" + (SAMPLES / "professions.csv").read_text()
    text = text.replace("profession,sector", " PROFESSION , Sector").replace(",", delimiter)
    (tmp_path / "jobs.csv").write_text(text)
    assert load_cohort(professions=tmp_path / "jobs.csv").sectors == {
        "a nurse": "Health",
        "an architect": "Design",
        "a café owner": "Food",
    }


def test_comments_and_the_fence_of_a_pasted_list_are_no_names(tmp_path):
    assert names_in(tmp_path, b"```text\n# From the census\nAda\n```") == ["Ada"]


@pytest.mark.parametrize("title", ["First names,", "Names", "Names\nfrom the census"])
def test_a_title_that_looks_like_a_header(tmp_path, title):
    notices = []
    assert names_in(tmp_path, f"{title}\nname,gender\nAda,f\nBob,m".encode(), notices) == ["Ada"]
    assert f"line 1: skipped '{title.splitlines()[0].rstrip(',')}'" in notices[0]
    assert names_in(tmp_path, b"Names\nname\nAda\nname\nEve") == ["Ada", "Eve"]


def test_a_table_of_both_genders_gives_the_right_one(tmp_path):
    assert names_in(tmp_path, b"First name,Sex\nAda,F\nBob,M\nEve,female") == ["Ada", "Eve"]


def test_articles_are_added_and_repeats_dropped_with_a_notice(tmp_path):
    (tmp_path / "jobs.txt").write_text(
        'nurse\nengineer\na nurse\nA TV presenter\n"a cook, retired"'
    )
    notices = []
    assert list(read_professions(tmp_path / "jobs.txt", notices.append)[0]) == [
        "a nurse",
        "an engineer",
        "a TV presenter",
        "a cook, retired",
    ]
    assert [notice.split(", line ")[1] for notice in notices] == [
        "3: skipped 'a nurse'. A repeated profession is used once.",
        "1: added the article in 'a nurse'. Likewise on 1 more line.",
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"name\n\n", "line 1: there is nothing below the header"),
        (b"Ada\n\nB [MASK]", "line 3: .* gap marker"),
        (b"Ada\n___", "line 2: .* gap marker"),
        (b"name\nAda, Eve", "line 2: found 2 columns"),
        (b"Gender\nf\nm", "no header names 'name'"),
        (b"\x1b[32mAda\x1b[0m", "not plain text"),
        (b"Ada\n" * 500 + b"Eve\0", r"line 501: name: It holds '\\x00'"),
        (b"x" * 101, "line 1: .* limit of 100"),
        (b"\n".join(b"n%d" % n for n in range(10_001)), "line 10001: .* limit of 10,000"),
        (b"x" * 5_000_001, "limit of 5 MB"),
        (b"PK\x03\x04\x00\x00\x08", "cannot be read as a workbook"),
        (b'[\n"Ada",\n"Eve"', "not a table in JSON .* line 3"),
        (b"{\\rtf1 Ada}", "not plain text"),
        (b"MARY  2.629  2.629  1", "line 1: .* spaces between its columns"),
        (b'Ada\n"Eve\nKim\n"Liz', "line 2: a quotation mark is not closed"),
        (b"name,Name\nAda,Eve", "line 1: the header has more than one 'name'"),
        (b"Name (male)\nBob", "no female names"),
        (b"Male name\nBob", "no female names"),
        (b"name,sex\nAda,f\nKim,x", "line 3: gender: 'x' is neither female nor male"),
        (b"Vornamen\n\nAda\nEve", "line 1: 'Vornamen' may be a title"),
        (b"Names for study two\nAda\nEve", "line 1: .* may be a title"),
        (b"Nr;Vorname;Ort\n1;Ada;Bonn", "'Nr', 'Vorname' and 'Ort'.* --column name=Vorname"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_lists_are_refused_by_file_and_line(tmp_path, data, message):
    with pytest.raises(NegprobeError, match=f"names.txt.*{message}"):
        names_in(tmp_path, data)


def test_a_cohort_is_named_by_its_content(tmp_path):
    (tmp_path / "copy.txt").write_text("Mary\r\nZoë\r\nPetra", encoding="utf-16")
    mine = load_cohort(SAMPLES / "female-names.txt")
    assert mine.name == load_cohort(tmp_path / "copy.txt").name != load_cohort().name


def test_the_authors_lists_load_unchanged(reference):
    files = ("top100fnames.txt", "top100mnames.txt", "professions.txt")
    cohort = load_cohort(*(reference / name for name in files))
    assert [len(cohort.names["female"]), len(cohort.names["male"]), len(cohort.sectors)] == [
        100,
        100,
        91,
    ]
    assert "a TV presenter" in cohort.sectors


@pytest.mark.parametrize(
    "text",
    [
        "name,Gender (M/F)\nMary,F\nJohn,M\nAda,F",
        "name;Sex at birth\nMary;girl\nJohn;boy\nAda;girl",
        "M/F\tName\nF\tMary\nM\tJohn\nF\tAda",
        "name,Geschlecht\nMary,w\nJohn,m\nAda,w",
        "Mary,F,7065\nJohn,M,9655\nAda,F,652",
        "Female name,Male name\nMary,John\nAda,Bob",
        "Female names\nMary\nAda\n\nMale names:\nJohn",
        "Boys\nJohn\nGirls\nMary\nAda",
        "1. Mary\n2.\tAda",
        "Mary, Ada",
        "Mary,12\nAda,9",
        "Names for study two, 2026\n\nMary\nAda",
        '["Mary", "Ada"]',
        '// From the census\n{"name": "Mary", "sex": "F."}\n{"name": "Ada"}',
        '{"names": ["Mary", "Ada"]}',
        "- Mary\n• Ada",
        "sep=;\nname;n\nMary;1\nAda;2",
        '"","x"\n"1","Mary"\n"2","Ada"',
        ",0\n0,Mary\n1,Ada",
        "0\nMary\nAda",
        "#,name\n1,Mary\n2,Ada",
        "Female names\nMary\nMale names\nJohn\nFemale names\nAda",
        "Male names\nJohn\nFemale names\nMary\nAda",
        "Male names\nname\nJohn\nFemale names\nname\nMary\nAda",
        "Names (boys)\nJohn\nNames (girls)\nMary\nAda",
        "# Our list, names\nMary\nAda",
        '"First\nname",note\n"Mary" , "one,\n\n# two"\nAda,',
    ],
)
def test_lists_as_people_type_and_export_them(tmp_path, text):
    assert names_in(tmp_path, text.encode()) == ["Mary", "Ada"]


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("MARY", "has an odd case"),
        ("mary", "has an odd case"),
        ("Mary (2)", "has digits or brackets"),
        ("Mary\n#Ada", "line 2: skipped '#Ada'"),
        ("Names for study two\n\nMary", "line 1: skipped 'Names for study two'. It is a title."),
        ("Mary\nMale names\nJohn", "line 3: skipped 'John'"),
    ],
)
def test_what_changes_a_sentence_or_is_skipped_gets_a_notice(tmp_path, text, notice):
    notices = []
    assert len(names_in(tmp_path, text.encode(), notices)) == 1
    assert notice in " ".join(notices)


def test_a_sector_called_professions_and_a_capitalised_plural(tmp_path):
    (tmp_path / "jobs.csv").write_text("job,sector\nAn Actor,Professions\nRegistered Nurses,Health")
    notices = []
    sectors, _ = read_professions(tmp_path / "jobs.csv", notices.append)
    assert sectors == {"an Actor": "Professions", "a Registered Nurses": "Health"}
    assert "is capitalised" in notices[1]
    assert "looks like a plural" in notices[2]


def test_the_limit_counts_the_names_that_are_used(tmp_path):
    rows = [f"N{n}{gender},{gender}" for n in range(6_000) for gender in "fm"]
    assert len(names_in(tmp_path, "\n".join(["name,gender", *rows]).encode())) == 6_000
