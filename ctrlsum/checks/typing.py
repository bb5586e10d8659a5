"""The check for pasted or hurried text. Dictation and assistive tools look like pasting, so it only flags."""

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import CheckedSummary
from ctrlsum.checks.finding import Concern, worst

ABOUT = (
    "Looks for text that was pasted or entered faster than people type; the score is the share of the "
    "summary not typed, or not typeable in the active time. It can only flag, and writers never see it."
)
FINE = "Nothing unusual in how the text was entered."
ADVICE = "Much of it was pasted or entered very quickly. Dictation and assistive tools look the same."
PASTED = "Much of it was pasted. Dictation, and writing in another program, look the same."
HURRIED = "It was entered faster than people type. Dictation and assistive tools look the same."
REFUSED = "The writer tried to paste a text of about this length, which was not the article's or their own."
UNRECORDED = "The page did not see it being typed, perhaps because the browser runs no scripts."

_FASTEST = 12  # Characters a second: 144 words a minute.


def measure(case: CheckedSummary) -> Concern:
    typing = case.attempt.typing[case.which]
    size = len(case.summary)
    if typing is None:
        return Concern(0)
    if not typing.typed and not typing.pasted:
        return Concern(1, UNRECORDED)
    # Moving one's own typed words about by cut and paste is not pasting a summary.
    pasted = min(typing.pasted, size - typing.typed) / size
    hurried = 1 - _FASTEST * max(0, typing.active_seconds) / size
    return worst(
        Concern(0),
        Concern(min(pasted, 1), PASTED),
        Concern(hurried, HURRIED),
        Concern(min(typing.refused / size, 1), REFUSED),
    )


CHECK = CheckKind(
    name="typing",
    about=ABOUT,
    fine=FINE,
    advice=ADVICE,
    measure=measure,
    flag_at=0.6,
    highest_threshold=1,
    can_reject=False,
    for_reviewers=True,
    version=2,
)
