"""The tables and sentences about summaries that were judged sentence by sentence."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ctrlsum.stats.marks import alpha_of_parts
from ctrlsum.stats.results import Alpha
from ctrlsum.stats.tables import Table, with_notes
from ctrlsum.stats.wording import UNDEFINED, in_sentence, interval, number


@dataclass(frozen=True)
class JudgedSentences:
    """One rater's verdicts on one summary: whether each sentence, by its start and end, is supported."""

    item: str
    system: str
    verdicts: Mapping[tuple[int, int], bool]


@dataclass
class SentenceCounts:
    """One system's sentences, by the majority of their raters. A tie is not a majority."""

    summaries: int = 0
    wholly_supported: int = 0
    sentences: int = 0
    supported: int = 0


class SupportReport:
    plots = ()

    def __init__(self, judged: Sequence[JudgedSentences]) -> None:
        # For each item and system, the votes on each sentence.
        self.votes: dict[tuple[str, str], dict[tuple[int, int], list[bool]]] = defaultdict(dict)
        for each in judged:
            for sentence, verdict in each.verdicts.items():
                self.votes[each.item, each.system].setdefault(sentence, []).append(verdict)

    @cached_property
    def counts(self) -> dict[str, SentenceCounts]:
        found: dict[str, SentenceCounts] = defaultdict(SentenceCounts)
        for (_, system), sentences in self.votes.items():
            majorities = [2 * sum(votes) > len(votes) for votes in sentences.values()]
            counts = found[system]
            counts.summaries += 1
            counts.wholly_supported += all(majorities)
            counts.sentences += len(majorities)
            counts.supported += sum(majorities)
        return dict(sorted(found.items(), key=lambda pair: (-pair[1].supported / pair[1].sentences, pair[0])))

    @cached_property
    def agreement(self) -> tuple[Alpha | None, str | None]:
        """Nominal alpha over sentences, or the reason that there is none."""
        return alpha_of_parts(
            (item, np.array(votes, dtype=float)[:, None])
            for (item, _), sentences in sorted(self.votes.items())
            for votes in sentences.values()
        )

    def table(self, name: str) -> Table | None:
        make = {"sentences": self._counts_table, "spans": self._agreement_table}
        return replace(make[name](), label=name) if name in make else None

    def _counts_table(self) -> Table:
        rows = tuple(
            (
                system,
                str(counts.sentences),
                number(counts.supported / counts.sentences, "binary"),
                str(counts.summaries),
                number(counts.wholly_supported / counts.summaries, "binary"),
            )
            for system, counts in self.counts.items()
        )
        caption = (
            "Sentences that a majority of their raters found supported, and summaries in which all were. "
            "A tie is not a majority. Here each sentence weighs the same, and empty summaries are left out."
        )
        return Table(caption, ("System", "Sentences", "Supported", "Summaries", "Wholly supported"), rows)

    def _agreement_table(self) -> Table:
        alpha, reason = self.agreement
        figures = [number(alpha.value), interval(alpha.low, alpha.high)] if alpha else [UNDEFINED] * 2
        return with_notes(
            "Agreement on single sentences: 1 is perfect and 0 is chance. "
            "The interval is for these raters on other items.",
            ("Measure", "Value", "95% interval"),
            [["Krippendorff's alpha (nominal)", *figures, reason]],
        )

    def plot(self, name: str, format: Literal["svg", "pdf"]) -> bytes:
        raise ValueError(f"There is no plot of sentences named {name!r}.")

    def method(self, subject: str) -> str:
        alpha, reason = self.agreement
        opening = f"For {in_sentence(subject)}, agreement on single sentences"
        if alpha is None:
            return f"{opening} is undefined ({reason})."
        return f"{opening} (Krippendorff's nominal alpha) was {number(alpha.value)}."

    def to_json(self) -> dict[str, Any]:
        alpha, reason = self.agreement
        return {
            "sentences": {system: asdict(counts) for system, counts in self.counts.items()},
            "sentence_agreement": {"alpha": asdict(alpha) if alpha else None, "reason": reason},
        }
