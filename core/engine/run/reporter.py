"""How a run tells of its progress."""


class Reporter:
    """Is told how a run is going. This base class shows nothing."""

    def notice(self, message: str) -> None:
        """There is something that the user should know."""

    def begin(self, model: str, sentences: int) -> None:
        """A model's turn begins, with this many sentences to score."""

    def loaded(self) -> None:
        """The model is loaded."""

    def scoring(self) -> None:
        """Sentences are about to be scored."""

    def elicited(self, done: int, people: int) -> None:
        """The verbs of `done` people, out of `people`, are now known."""

    def advance(self, sentences: int) -> None:
        """This many more sentences are stored."""

    def leave_out(self, sentences: int) -> None:
        """This many of the sentences will not be scored after all."""
