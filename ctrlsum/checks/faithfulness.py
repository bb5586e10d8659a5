"""The check that the article supports each sentence of a summary."""

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import CheckedSummary
from ctrlsum.checks.finding import Concern, Passage, gettext_noop
from ctrlsum.faithfulness import Claim
from ctrlsum.text import content_stems

ABOUT = (
    "Looks for sentences that the article does not support, by an entailment model; the score is about "
    "0.5 if one goes beyond the article, and nears 1 if one is contradicted or made up."
)
FINE = gettext_noop("We found no sentence that the article contradicts.")
ADVICE = gettext_noop("The article may not say what these sentences say. Please check them against it.")
# Each sentence costs the model a third of a second or more, and other writers are waiting.
MAX_SENTENCES = 12
TOO_LONG = gettext_noop("We could check only the first %(limit)s sentences, so a person will read the rest.")
# An unsupported sentence is taken to be made up if it has this many content words, and the article this few.
ENOUGH_WORDS = 5
FEW_SHARED = 1 / 3
FLAG_AT = 0.997


def doubt_of(claim: Claim, summary: str, article_stems: set[str]) -> float:
    """Honest writers often go a little beyond the article, so that alone counts for half."""
    stems = content_stems(summary[claim.span.start : claim.span.end])
    if len(stems) >= ENOUGH_WORDS and len(stems & article_stems) <= FEW_SHARED * len(stems):
        return 1 - claim.score
    return (1 - claim.score + claim.contradiction) / 2


def measure(case: CheckedSummary) -> Concern:
    claims = case.reading.claims
    doubts = [doubt_of(claim, case.own_text, case.article_stems) for claim in claims]
    passages = []
    for claim in claims:
        if not claim.is_supported:
            passages.append(Passage("summary", claim.span.start, claim.span.end))
            passages += [Passage("article", span.start, span.end) for span in claim.evidence]
    score = max(doubts, default=0.0)
    is_unread = len(claims) == MAX_SENTENCES and case.sentences[-1].end > claims[-1].span.end
    if is_unread and score < FLAG_AT:
        return Concern(1.0, TOO_LONG, values={"limit": MAX_SENTENCES})
    return Concern(score, ADVICE, tuple(passages))


CHECK = CheckKind(
    name="faithfulness",
    about=ABOUT,
    fine=FINE,
    advice=ADVICE,
    measure=measure,
    flag_at=FLAG_AT,
    highest_threshold=1,
    languages=("en",),
    can_reject=False,
    uses_models=True,
    version=2,
    marks_when_passing=True,
)
