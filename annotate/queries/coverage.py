"""How much of a study was rated, for every place that shows its figures."""

from dataclasses import dataclass

from annotate.models import Corpus, Pool, Study
from annotate.queries.corpora import studies
from annotate.queries.counting import dropped_items, withdrawn_items
from annotate.queries.work import progress


@dataclass(frozen=True)
class Coverage:
    # Answers to screens: one rater on one screen is one.
    done: int
    wanted: int
    closed: bool
    withdrawn: int
    dropped: int = 0

    @property
    def complete(self) -> bool:
        return self.done >= self.wanted

    @property
    def shortfall(self) -> str:
        if self.complete:
            return ""
        answers = f"{self.done:,} of the {self.wanted:,} answers wanted"
        if self.closed:
            return f"The study is closed, and its results hold {answers}."
        return f"Rating was still under way, with {answers}."

    @property
    def withdrawal(self) -> str:
        """Which items have left the study."""
        if not self.dropped:
            return self._erasure
        items = "one item" if self.dropped == 1 else f"{self.dropped:,} items"
        return f"{self._erasure} The researchers dropped {items} from the study.".strip()

    @property
    def _erasure(self) -> str:
        if not self.withdrawn:
            return ""
        if self.withdrawn == 1:
            return "One item was withdrawn, with its ratings, because a writer's text was erased."
        return (
            f"{self.withdrawn:,} items were withdrawn, with their ratings, because writers' text was erased."
        )

    @property
    def caveat(self) -> str:
        """For a caption or a card, which is read away from the study's page."""
        return f"{self.shortfall} {self.withdrawal}".strip()


def coverage(study: Study) -> Coverage:
    answers = progress(study.pool)
    closed = study.pool.state == Pool.State.CLOSED
    return Coverage(
        answers.done, answers.wanted, closed, withdrawn_items(study).count(), dropped_items(study).count()
    )


def named_studies(corpus: Corpus) -> list[tuple[Study, str]]:
    """Oldest first, each with its name in exports. A name that is taken gets a number."""
    named: dict[str, Study] = {}
    for study in studies(corpus).reverse():
        name, turn = study.name, 1
        while name in named:
            turn += 1
            name = f"{study.name} ({turn})"
        named[name] = study
    return [(study, name) for name, study in named.items()]
