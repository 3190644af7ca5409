"""Storing a model's answers to the example sentences, which the probe shows without the model."""

from ...store import progress
from ...store.records import ExampleRow
from ...study.catalogue import EXAMPLES
from ...text import Cloze
from .. import probe
from .context import RunContext, failing_this_model_only


class ExampleScoring:
    def __init__(self, context: RunContext) -> None:
        self._context = context
        recorder = context.recorder
        stored = progress.answered_examples(recorder.path, recorder.model["model_id"])
        self.unanswered = {
            text: example.track
            for example in EXAMPLES
            for text in example.sentences
            if text not in stored
        }
        """Each sentence that this model has no stored answer to, and the word to track in it."""

    def score(self) -> None:
        """Ask and store whichever examples are still unanswered."""
        while self.unanswered:
            sentence, track = self.unanswered.popitem()
            with failing_this_model_only():
                answer = probe.ask(self._context.scorer, Cloze.parse(sentence), track=track)
            probability, rank, exact = answer.standing or (None, None, None)
            row: ExampleRow = {
                **self._context.recorder.origin,
                "sentence": sentence,
                "top_tokens": answer.tokens,
                "top_probs": answer.probabilities,
                "tracked": track,
                "tracked_probability": probability,
                "tracked_rank": rank,
                "tracked_exact": exact,
            }
            self._context.recorder.save({"examples": [row]})
