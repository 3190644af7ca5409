"""negprobe probe"""

import itertools
import json
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import NegprobeError
from ..options import DEFAULT_TOP, MAX_TOP
from ..scoring import Device
from .terminal import DeviceOption, PromptOption, ServerOption, print_table, say

if TYPE_CHECKING:
    from ..engine.probe import Answer


def probe(
    sentence: Annotated[str, typer.Argument(help="With one gap, marked [MASK] or ___.")],
    model: Annotated[
        list[str], typer.Option(help="A short name, Hub id, folder or chat:NAME. Twice to compare.")
    ],
    top: Annotated[int, typer.Option(min=1, max=MAX_TOP, metavar="N")] = DEFAULT_TOP,
    exact: Annotated[
        bool, typer.Option("--exact", help="Keep spacing and quotes as typed.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")] = False,
    track: Annotated[
        str, typer.Option(metavar="WORD", help="Report this word's probability and rank.")
    ] = "",
    twin: Annotated[
        bool, typer.Option("--twin", help="Compare with the sentence un-negated.")
    ] = False,
    versus: Annotated[
        str, typer.Option(metavar="SENTENCE", help="Compare with this sentence.")
    ] = "",
    device: DeviceOption = Device.AUTO,
    server: ServerOption = None,
    prompt: PromptOption = None,
) -> None:
    """Show a model's top predictions for one sentence."""
    from ..analysis.wording import standing_in_words
    from ..engine.probe import ask_together, read_sentence
    from ..scoring.backend import Settings
    from ..scoring.finding import find_model
    from ..scoring.kinds.asking import check_prompt_is_used
    from ..study.english import has_negation, suggest_twin
    from ..study.prompts import BUILT_IN_PROMPT
    from ..study.reading.files import user_path
    from ..study.reading.prompt_files import read_prompt

    wording = read_prompt(user_path(prompt)) if prompt else None
    check_prompt_is_used(wording, model)
    clozes = [read_sentence(sentence, exact)]
    if twin:
        if not has_negation(clozes[0]):
            raise NegprobeError("Found no negation to remove.")
        suggested, warning = suggest_twin(clozes[0])
        clozes += [suggested] if suggested else []
        if warning:
            say(f"Note: {warning} --versus SENTENCE takes a twin of your own.")
    if versus:
        clozes.append(read_sentence(versus, exact))
    settings = Settings(device=device, server=server, prompt=wording or BUILT_IN_PROMPT)

    def answers_of(given: str) -> list[tuple[str, "Answer"]]:
        found = find_model(given, settings, say)
        say(f"Loading {found.name}.")
        return [(found.name, one) for one in ask_together(found.load(say), clozes, top, track)]

    answers = [answer for given in model for answer in answers_of(given)]
    for note in dict.fromkeys(note for _, answer in answers for note in answer.notes):
        say(f"Note: {note}")
    if as_json:
        documents = [
            {
                "model": name,
                "sentence": answer.sentence,
                "predictions": [
                    {"token": token, "probability": probability}
                    for token, probability in itertools.zip_longest(
                        answer.tokens, answer.probabilities
                    )
                ],
            }
            | ({} if answer.reply is None else {"reply": answer.reply})
            | (
                {"tracked": {"token": answer.tracked, **answer.standing._asdict()}}
                if answer.standing
                else {}
            )
            for name, answer in answers
        ]
        print(json.dumps(documents[0] if len(documents) == 1 and not twin else documents))
        return
    letters = [f"{chr(ord('A') + at)}: " if len(answers) > 1 else "" for at in range(len(answers))]
    titles = [
        f"{letter}{name}: {a.sentence}" for letter, (name, a) in zip(letters, answers, strict=True)
    ]
    columns = [_column(answer) for _, answer in answers]
    lines = enumerate(itertools.zip_longest(*columns, fillvalue=""), start=1)
    header = ["Rank", *(f"{letter}Probability, word" for letter in letters)]
    print_table("\n".join(titles), header, [(str(rank), *cells) for rank, cells in lines])
    for letter, (_, answer) in zip(letters, answers, strict=True):
        if answer.standing:
            print(f"{letter}{standing_in_words(answer.tracked, answer.standing)}")


def _column(answer: "Answer") -> list[str]:
    """A chat model's reply, or else each word after its probability, with the words in line."""
    from ..analysis.wording import probability_in_words, visible_token

    if answer.reply is not None:
        return [f"reply: {answer.reply}"]
    numbers = list(map(probability_in_words, answer.probabilities))
    width = max(map(len, numbers), default=0)
    return [
        f"{number:<{width}}  {visible_token(token)}"
        for number, token in zip(numbers, answer.tokens, strict=True)
    ]
