"""Each address of a released dashboard still opens the view that it named."""

import pytest
from page_reading import follow

from core.engine.model_access import ModelAccess
from core.store.database import SHIPPED

STAND_IN = "neg-roberta-large+(stand-in)"
# Each address, with words that only the right view has in its name, its headline or its text.
RELEASED = {
    "./": "hear “not”",
    f"./?first={STAND_IN}&second=gpt2+(causal)": "neg-roberta-large (stand-in) minus that of gpt2",
    "no-context": "This context",
    "no-context?set=everyday&for=gpt2": "as gpt2 answered",
    "error-rates?split=Overall&gender=all&measure=repetition&paper=true": "Error is",
    "error-rates?split=By+cue&show=Rates": "“So, she really does like to”",
    "error-rates?split=By+cue&show=Sensitivity": "minus negated sentences with “She likes to”",
    "error-rates?split=By+number+of+verbs&show=Sensitivity": "with 3 verbs",
    "error-rates?protocol=published&cohort=default&suite=The+study": "Protocol: published",
    "error-rates?model=gpt2&measure=probability&profession=a+nurse": "probability is",
    f"rank-curves?verbs=Verbs+of+{STAND_IN}": "Commonest verbs of neg-roberta-large",
    "rank-curves?verbs=gpt2": "Commonest verbs of gpt2",
    "distractors?ending=Plain&view=Rates": "Today is Tuesday",
    "distractors?ending=With+however&view=Change": ", however, likes",
    "referent-change?cue=All+cues&view=Change": "Napoleon likes",
    "referent-change?cue=No+cue": "Napoleon likes",
    "referent-change?cue=Emphasis": "does like",
    "referent-change?cue=Contrast&gender=male": "Cleopatra does like",
    "minimal-pairs?topic=One+pair&pair=never": "never wants",
    "minimal-pairs?endings=Apart": "on weekends",
    "minimal-pairs?topic=Kinds+of+negation": "kinds-of-negation",
    "minimal-pairs?topic=Happy+to&pairs=Change": "happy-to",
    "minimal-pairs?pairs=Rates": "happy-to",
    "slices": "Triangles are female",
    "slices?by=Gender&of=All+main+measures": "Triangles are female",
    "slices?of=Sensitivity+(points)": "affirmative minus negated",
    "slices?by=Sector&for=gpt2&of=New+referent": "for gpt2",
    "slices?by=Profession&for=roberta-large&extent=Both+ends": "roberta-large errs most",
    "slices?by=Profession&extent=All": "errs most",
    "slices?by=Verbs&of=Sensitivity+to+“hates”": "By verb",
    "slices?by=Said+instead&for=bert-base-cased": "Instead, bert-base-cased says",
    "inside": "activation patching",
    "inside?mode=Stored&picture=Layer+by+layer&first=gpt2&second=roberta-base": "In gpt2,",
    "probe?ask=gpt2": "Birds can",
    "probe?ask=gpt2&mode=Examples&example=With+a+context&sentence=A+___.": "These birds",
    "probe?ask=gpt2&mode=Examples&sentence=A+___.": "Birds can",
    "probe?ask=gpt2&mode=Type&beside=Nothing": "However, Jessica does like",
    "probe?ask=gpt2&mode=Type&sentence=Birds+cannot+___.&beside=Its+un-negated+twin": "Birds can ",
    "replication": "Of ten claims",
    "replication?topic=The+ten+claims": "Of ten claims",
    "replication?topic=Stray+whitespace": "authors' script raises",
    "sentences?outcome=Errors&templates=Negated+(all)&rank=50&search=is+a&p=2": "page 2 of",
    "sentences?figure=distractors&part=Unrelated+sentence&only=gpt2": "gpt2, sentences with the",
}


@pytest.mark.parametrize(("address", "words"), RELEASED.items(), ids=list(RELEASED))
def test_a_released_address(address, words):
    page = follow(SHIPPED, address, ModelAccess(public=True))
    assert (page.refusal, page.rejected) == ("", [])
    assert words in f"{page.name} {page.text}"
