"""The task's first rule: a summary is as long as the task asks."""

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import CheckedSummary
from ctrlsum.checks.finding import Concern, gettext_noop
from ctrlsum.checks.limits import MIN_SENTENCES

__all__ = ["CHECK", "MIN_SENTENCES"]

ABOUT = (
    "Looks for summaries that are shorter or longer than the task asks; "
    "the score is the number of sentences or words missing or over."
)
FINE = gettext_noop("The summary has the right length.")
ADVICE = gettext_noop("Please keep to the length that the task asks for.")
# A count is never next to its noun unless it is 2 or more, so that no message needs a form for the singular.
EMPTY = gettext_noop("Please write a summary.")
TOO_SHORT = {
    "sentences": gettext_noop(
        "Please write at least %(limit)s sentences, each ending in a full stop. We counted %(count)s."
    ),
    "words": gettext_noop("Please write at least %(limit)s words. We counted %(count)s."),
}
TOO_LONG = {
    "sentences": gettext_noop("Please write at most %(limit)s sentences. We counted %(count)s."),
    "words": gettext_noop("Please write at most %(limit)s words. We counted %(count)s."),
}
MORE_THAN_ONE = {
    "sentences": gettext_noop("Please write only one sentence. We counted %(count)s."),
    "words": gettext_noop("Please write only one word. We counted %(count)s."),
}


def measure(case: CheckedSummary) -> Concern:
    length = case.attempt.length
    # A chatbot's framing may not cause a rejection, so it counts only towards the least length.
    own_count = length.count(case.own_text, case.language)
    count = length.count(case.summary, case.language) if own_count else 0
    if count < length.least:
        if length.least == 1:
            return Concern(1, EMPTY)
        values = {"limit": length.least, "count": count}
        return Concern(length.least - count, TOO_SHORT[length.unit], values=values)
    if length.most is not None and own_count > length.most:
        advice = MORE_THAN_ONE if length.most == 1 else TOO_LONG
        values = {"limit": length.most, "count": own_count}
        return Concern(own_count - length.most, advice[length.unit], values=values)
    return Concern(0)


CHECK = CheckKind(
    name="length",
    about=ABOUT,
    fine=FINE,
    advice=ADVICE,
    measure=measure,
    fail_at=1,
    highest_threshold=100,
    measures_empty_text=True,
    version=2,
)
