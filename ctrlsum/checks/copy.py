"""The task's second rule: no sentence lifted from the article, whole or nearly."""

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import CheckedSummary
from ctrlsum.checks.finding import Concern, Passage, gettext_noop
from ctrlsum.checks.lifting import copies
from ctrlsum.checks.spans import merged

NEAR_COPY = 0.8

ABOUT = (
    "Looks for sentences lifted from the article, whole or nearly, but not for a shared clause or a marked "
    "quotation; the score is the share of the closest sentence left unchanged."
)
FINE = gettext_noop("No sentence is copied from the article.")
ADVICE = gettext_noop(
    "Some of this follows the article almost word for word. Please say it in your own words."
)


def measure(case: CheckedSummary) -> Concern:
    found = copies(case.own_text, case.attempt.article, 0.5, case.language)
    score = max((copy.share for copy in found), default=0)
    # Every near copy is marked or, if there is none, the closest one.
    least_shown = min(round(score, 3), NEAR_COPY)
    shown = [copy for copy in found if round(copy.share, 3) >= least_shown]
    in_summary = merged([copy.summary for copy in shown])
    in_article = merged([copy.article for copy in shown])
    passages = [Passage("summary", span.start, span.end) for span in in_summary]
    passages += [Passage("article", span.start, span.end) for span in in_article]
    return Concern(score, ADVICE, tuple(passages))


CHECK = CheckKind(
    name="copy",
    about=ABOUT,
    fine=FINE,
    advice=ADVICE,
    measure=measure,
    fail_at=NEAR_COPY,
    highest_threshold=1,
    version=2,
)
