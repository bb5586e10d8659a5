"""The check for pasted or hurried text. Dictation and assistive tools look like pasting, so it only flags."""

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import CheckedSummary
from ctrlsum.checks.finding import Concern, gettext_noop, worst

ABOUT = (
    "Looks for text that was pasted or entered faster than people type; the score is the share "
    "of the summary not typed, or not typeable in the active time. It can only flag."
)
FINE = gettext_noop("Nothing unusual in how the text was entered.")
ADVICE = gettext_noop(
    "Much of this was pasted or entered very quickly, so a person may read it over. "
    "That is fine if you dictate or write in another program."
)

_FASTEST = 12  # Characters a second: 144 words a minute.


def measure(case: CheckedSummary) -> Concern:
    typing = case.attempt.typing[case.which]
    size = len(case.summary)
    if typing is None:
        return Concern(0)
    # Moving one's own typed words about by cut and paste is not pasting a summary.
    pasted = min(typing.pasted, size - typing.typed) / size
    hurried = 1 - _FASTEST * max(0, typing.active_seconds) / size
    return worst(Concern(0), Concern(min(pasted, 1), ADVICE), Concern(hurried, ADVICE))


CHECK = CheckKind(
    name="typing",
    about=ABOUT,
    fine=FINE,
    advice=ADVICE,
    measure=measure,
    flag_at=0.6,
    highest_threshold=1,
    can_reject=False,
)
