"""What became of the answers that a rater has just sent."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.utils.translation import gettext

from annotate.designs import Answers, Question, Sheet
from annotate.models import Lease
from annotate.queries import counting


@dataclass(frozen=True)
class ScreenReceipt:
    # The screen's number in a spreadsheet.
    number: int
    stored: bool
    reported: bool
    # Why the stored scores do not count, if they do not.
    reason: counting.Reason | None
    # What was sent now and not stored, because other answers had been stored before. One sentence each.
    dropped: list[str]


def receipt_for(
    lease: Lease, sheet: Sheet, answers: Answers | None, comment: str, *, stored: bool
) -> ScreenReceipt:
    """`stored` is what `rating.submit` returned for these answers."""
    standing = {"answers": answers, "comment": comment}
    if not stored:
        standing = lease.answers.latest("number").payload
    reported = not standing.get("answers")
    reason = None if reported else counting.reason_for(lease)
    return ScreenReceipt(lease.pk, stored, reported, reason, _differences(sheet, standing, answers, comment))


def _differences(sheet: Sheet, standing: Mapping, answers: Answers | None, comment: str) -> list[str]:
    found = []
    before = standing.get("answers") or {}
    if before and not answers:
        found.append(gettext("Your report was not stored, because the screen already has your scores."))
    if before and answers:
        for question in sheet.questions:
            if before[question.name] != answers[question.name]:
                old = question.kind.describe(question, before[question.name])
                new = question.kind.describe(question, answers[question.name])
                sentence = gettext("%(question)s stays %(old)s, not %(new)s.")
                found.append(sentence % {"question": _title(question), "old": old, "new": new})
    if answers and not before:
        found.append(
            gettext("Your scores were not stored, because you have since reported the screen as broken.")
        )
    if " ".join(comment.split()) not in " ".join(standing.get("comment", "").split()):
        found.append(gettext("This comment was not stored: “%(comment)s”") % {"comment": comment})
    return found


def in_words(sheet: Sheet, payload: Mapping) -> list[str]:
    """A stored answer, as a line for each question and one for the comment."""
    lines = [gettext("Reported as broken")]
    if answers := payload["answers"]:
        lines = [
            f"{_title(each)}: {each.kind.describe(each, answers[each.name])}" for each in sheet.questions
        ]
    if payload["comment"]:
        lines.append(gettext("Comment: “%(comment)s”") % {"comment": payload["comment"]})
    return lines


def _title(question: Question) -> str:
    if question.position is None:
        return gettext("Your choice")
    return question.title
