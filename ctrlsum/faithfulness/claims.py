"""What the entailment model made of one sentence of a summary."""

from dataclasses import dataclass

from ctrlsum.text import Span

# A sentence counts as supported from this probability of entailment.
SUPPORTED = 0.5


@dataclass(frozen=True)
class Claim:
    # Where the sentence is in the summary.
    span: Span
    # The probabilities that the article entails it, and that the article contradicts it.
    score: float
    contradiction: float
    # The article's sentences that support it best or, if none does, that come closest.
    evidence: tuple[Span, ...]

    @property
    def is_supported(self) -> bool:
        return self.score >= SUPPORTED

    def passage(self, article: str) -> str:
        """The evidence as text, with a mark where something was left out."""
        parts = []
        for before, span in zip((None, *self.evidence), self.evidence, strict=False):
            if before and article[before.end : span.start].strip():
                parts.append("[…]")
            parts.append(article[span.start : span.end])
        return " ".join(parts)
