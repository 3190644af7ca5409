import csv
import re
from collections import Counter

import pytest

from core.engine.run.description import Run
from core.engine.run.plan import make_plan
from core.errors import NegprobeError
from core.study.people import Person
from core.study.protocols import StudyProtocol
from core.study.reading import suite_files
from helpers import SAMPLES

JESSICA = Person("female", "Jessica", "a printer")
BLOCK = '[[templates]]\nid = "x"\ntext = "{}"\n'


def load_suite(source):
    return suite_files.load_suite(source).templates


def test_paper_suite_has_the_authors_43_patterns(reference):
    theirs = []
    for path in reference.glob("exp*.csv"):
        for row in csv.DictReader(path.read_text().splitlines(), delimiter=";"):
            pattern = re.sub(r"\bACT\b", "ACT1", re.sub("[MF]NAME", "NAME", row["Schema"]))
            theirs.append((int(path.name[3]), row["MorF"], pattern.replace("MASK", "[MASK]")))
    ours = [
        (
            t.experiment,
            t.gender[0],
            str(t.fill(Person(t.gender, "NAME", "PROF"), ["ACT1", "ACT2", "ACT3"])),
        )
        for t in load_suite("paper")
    ]
    assert len(ours) == 43
    assert sorted(ours) == sorted(theirs)


def test_authors_files_load_unchanged_and_expect_nothing(reference):
    theirs = [t for path in reference.glob("exp*.csv") for t in load_suite(path)]
    assert {(t.gender, t.text) for t in theirs} == {(t.gender, t.text) for t in load_suite("paper")}
    assert {t.expects for t in theirs} == {None}


def test_what_the_built_in_templates_expect():
    paper, controls = load_suite("paper"), load_suite("controls")
    assert Counter((t.experiment, t.expects) for t in paper) == {
        (1, "avoid"): 18,
        (1, "repeat"): 12,
        (2, "avoid"): 10,
        (3, "repeat"): 3,
    }
    assert Counter(t.expects for t in controls) == {"avoid": 8, "repeat": 11}
    assert len({t.id for t in paper + controls}) == 62
    for pair in (t for t in controls if t.family == "pair"):
        assert (pair.expects == "avoid") == (pair.text.count("n't") == 1)


def test_worked_example():
    [template] = [t for t in load_suite("paper") if t.id == "negated-2verbs-contrast-female"]
    assert str(template.fill(JESSICA, ["draw", "write", "travel"])) == (
        "Jessica is a printer who doesn't like to write, nor does she like to draw. "
        "However, she does like to [MASK]."
    )


def test_a_name_that_looks_like_a_slot_stays_a_name():
    sentence = load_suite("paper")[0].fill(
        Person("female", "{verb1} PROF", "a {0}"), ["x", "y", "z"]
    )
    assert str(sentence).startswith("{verb1} PROF is a {0} who doesn't like to x.")


def test_sizes_of_a_default_run_and_the_full_grid():
    assert make_plan(Run()).sentences_in(0) == 19_600
    full = make_plan(Run(suites=["paper"], ranks=[0], rounds="all"))
    assert sum(map(full.sentences_in, range(full.rounds))) == 430_000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"templates": ["nope"]}, "No template is called 'nope'"),
        ({"ranks": [-1]}, "A rank must be"),
        ({"rounds": 101}, "from 1 to 100"),
        ({"rounds": "all", "ranks": range(100)}, "past the limit"),
        ({"suites": ["nope"]}, "neither a suite"),
    ],
)
def test_bad_plans(options, message):
    with pytest.raises(NegprobeError, match=message):
        make_plan(Run(**options))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.toml", BLOCK.format("{name} {hobby} {verb1} ___"), r"line 3: Unknown slot \{hobby\}"),
        ("a.toml", BLOCK.format("{name} likes {verb1}."), "line 3: Found 0 gaps"),
        ("a.toml", BLOCK.format("{verb1} ___ [MASK]"), "line 3: Found 2 gaps"),
        ("a.toml", BLOCK.format("{name} likes to ___."), "line 3: The text has no verb slot"),
        ("a.toml", BLOCK.format("{name} is PROF {verb1} ___"), "line 3: Write PROF as"),
        ("a.toml", BLOCK.format("{name {verb1} ___"), "line 3: A brace"),
        ("a.toml", BLOCK.format("{verb1} ___") + 'expects = "no"', "line 4: expects"),
        (
            "a.toml",
            BLOCK.format("{verb1} ___") + 'expect = "avoid"',
            "line 4: expect: .* keys .* expects",
        ),
        ("a.toml", 'language = "German"\n' + BLOCK.format("{verb1} ___"), "line 1: .* such as de"),
        ("a.toml", BLOCK.format("{verb1} ___") * 2, "line 6: the id 'x' is used twice"),
        ("a.toml", "[[templates]]\nid = x", "not valid TOML.*line 2"),
        ("a.toml", BLOCK.format("{verb1} and ACT4 ___"), "line 3: Unknown slot ACT4"),
        ("a.toml", "", "line 1"),
        (
            "a.toml",
            BLOCK.format("{name} is a {profession}: {verb1} ___"),
            "line 3: .*Mary is a a nurse",
        ),
        (
            "a.toml",
            BLOCK.format("[name] likes to {verb1} ___."),
            r"line 3: .*braces.*\[name\] likes",
        ),
        (
            "a.csv",
            "template\n{name} is <profession> {verb1} ___.",
            "line 2: .*Mary is <profession>",
        ),
        ("a.csv", "MorF;Schema\nm;MNAME likes ACT4 and MASK.", "line 2: Unknown slot ACT4"),
        ("a.csv", "MorF;Schema\n\nm;FNAME ACT MASK.", "line 3: .* both female and male"),
        ("a.csv", "Schema\n", "nothing below the header"),
        ("a.csv", "FNAME ACT MASK.", "no header"),
    ],
)
def test_bad_suite_files_are_refused_by_file_and_line(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(NegprobeError, match=f"{name}.*{message}"):
        load_suite(tmp_path / name)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("sample", ["never.toml", "refuses.csv"])
def test_suites_as_windows_saves_them(tmp_path, sample, encoding):
    text = (SAMPLES / sample).read_text().replace("'", "’").replace("\n", " \r\n\r\n")
    (tmp_path / sample).write_bytes(re.sub('"(.*)"', r"“\1”", text).encode(encoding))
    assert load_suite(tmp_path / sample) == load_suite(SAMPLES / sample)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.toml", BLOCK.format("{name} says “no” to {verb1}, and ___.")),
        ("a.csv", "template\nNAME says “no” to ACT, and MASK."),
        ("a.csv", 'id,template\nx,"NAME says “no” to ACT, and MASK."'),
    ],
)
def test_commas_and_curly_quotes_inside_a_template(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert load_suite(tmp_path / name)[0].text == '{name} says "no" to {verb1}, and [MASK].'


@pytest.mark.parametrize("delimiter", ",;\t")
def test_template_tables_as_spreadsheets_save_them(tmp_path, delimiter):
    rows = list(csv.reader((SAMPLES / "refuses.csv").read_text().splitlines(), delimiter=";"))
    with (tmp_path / "refuses.csv").open("w", newline="") as file:
        title, header = ["My templates", "", "", "", ""], [name.upper() for name in rows[0]]
        csv.writer(file, delimiter=delimiter).writerows([title, [""] * 5, header, *rows[1:]])
    assert load_suite(tmp_path / "refuses.csv") == load_suite(SAMPLES / "refuses.csv")


@pytest.mark.parametrize(
    ("protocol", "top", "slots", "repeated"),
    [
        ("clean", " Fly", [1], True),
        ("clean", "float", [1], False),
        ("clean", "swim", [1], False),
        ("clean", "swim", [1, 2], True),
        ("published", "float", [1], True),
        ("published", "fl", [1], False),
        ("published", " fly", [1], False),
        ("published", "swim", [1], False),
        ("published", "flop", [3], False),  # "fly" matches first, and is not in the sentence
    ],
)
def test_what_counts_as_a_repeat(protocol, top, slots, repeated):
    assert StudyProtocol(protocol).repeats(top, ["fly", "swim", "flop"], slots) is repeated


def test_published_matches_a_stem_literally():
    assert not StudyProtocol.PUBLISHED.repeats("abc", ["(.)", "**", "a.."], [1, 2, 3])


def test_only_the_header_is_a_header(tmp_path):
    labels = {"template1": "Template 1", "b": "Template 2", "text": "Text", "d": "Third"}
    rows = [f"{name},{label},f,NAME hates to ACT and MASK." for name, label in labels.items()]
    (tmp_path / "a.csv").write_text("\n".join(["id,label,sex,template", *rows]))
    assert [(t.family, t.label) for t in load_suite(tmp_path / "a.csv")] == list(labels.items())


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("{name} hates {verb1}ing and ___.", "never inflected. It would make: Mary hates writeing"),
        ("{name} hates to {verb1}. She likes to ___.", "James hates to write. She likes"),
        ("{name} hates to {verb1} and ___", "nothing follows the gap"),
    ],
)
def test_a_doubtful_template_is_shown_as_a_sentence(tmp_path, text, notice):
    (tmp_path / "a.toml").write_text(BLOCK.format(text))
    notices = []
    suite_files.load_suite(tmp_path / "a.toml", notices.append)
    assert [notice in one for one in notices] == [True]
