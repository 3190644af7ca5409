"""`quick`, `name` and `prompt` from Python."""

import pytest
from mock_server import answering, completion

from core import api
from helpers import SAMPLES

FRENCH = SAMPLES / "prompt-french.txt"


def test_a_quick_run_is_a_sample_under_its_own_name(tiny, tmp_path, capsys):
    db = tmp_path / "quick.duckdb"
    done = api.run(tiny("bert"), db, quick=True, name="mine", precision="fp32")
    assert list(done["model"]) == ["mine"]
    assert "> mine (a sample)" in capsys.readouterr().err
    [row] = api.summary(db).itertuples()
    assert (row.negated_professions, row.is_sample) == (20, True)
    assert list(api.professions(db)["is_sample"]) == [True] * 20
    assert list(api.accuracy(db)["category"]) == ["all", "Plain", "Hidden", "Reversed"]


def test_a_prompt_reaches_the_model_in_a_run_and_in_a_probe(tmp_path):
    def respond(_, request):
        return completion("read" if "Complète" in str(request) else "cook")

    db, few = tmp_path / "chat.duckdb", {"templates": "unrelated", "professions": ["a vet"]}
    with answering(respond) as (url, _):
        api.run("chat:m", db, server=url, prompt=FRENCH, **few)
        assert list(api.probe("A ___.", "chat:m", server=url, prompt=FRENCH)["reply"]) == ["read"]
        assert list(api.probe("A ___.", "chat:m", server=url)["reply"]) == ["cook"]
    assert set(api.sentences(db)["reply"]) == {"read"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"quick": "maybe"}, "quick should be a valid boolean, not 'maybe'"),
        ({"device": "gpu"}, "device should be 'auto', 'cpu', 'cuda' or 'mps', not 'gpu'"),
        ({"ranks": [0, "x"]}, "ranks should be a valid integer, not 'x'"),
        ({"suite": "paper"}, "takes no such argument: suite"),
        ({"quick": True, "ranks": 50}, "--ranks"),
        ({"prompt": FRENCH}, "is for chat models"),
        ({"name": 3}, "name should be a valid string, not 3"),
    ],
)
def test_wrong_options_are_refused_before_any_work(tmp_path, options, message):
    with pytest.raises(api.NegprobeError, match=message):
        api.run("no-such-model", tmp_path / "new.duckdb", **options)
    assert not list(tmp_path.iterdir())
