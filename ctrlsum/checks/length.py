"""The task's first rule: three sentences or more."""

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import CheckedSummary
from ctrlsum.checks.finding import Concern

MIN_SENTENCES = 3

ABOUT = "Looks for summaries under three sentences; the score is the number of sentences missing."
FINE = "The summary is long enough."
ADVICE = f"Please write at least {MIN_SENTENCES} sentences, each ending in a full stop."


def measure(case: CheckedSummary) -> Concern:
    count = len(case.sentences)
    return Concern(max(0, MIN_SENTENCES - count), f"{ADVICE} We counted {count}.")


CHECK = CheckKind(
    name="length",
    about=ABOUT,
    fine=FINE,
    advice=ADVICE,
    measure=measure,
    fail_at=1,
    highest_threshold=MIN_SENTENCES,
    measures_empty_text=True,
)
