"""A rater's change of mind about a screen that they have sent.

A correction is one more answer to the same lease. Pay goes by leases, so it earns nothing. Hidden checks are
corrected like any other screen, and `queries.raters` measures them so that correcting gains nothing.
"""

from django.db import transaction
from django.utils.translation import gettext

from annotate.actions import rating, work
from annotate.designs import Answers, Sheet
from annotate.errors import Refused
from annotate.models import Lease
from annotate.queries.corrections import why_final


class Overtaken(Refused):
    """The screen has had another answer since the rater's page was opened."""


@transaction.atomic
def correct(lease: Lease, sheet: Sheet, answers: Answers | None, comment: str, number: int) -> bool:
    """Replace a screen's answer with these scores or, with None, with a report that it is broken.

    `number` is one more than that of the answer which the rater saw. Returns False if the screen already has
    exactly this answer, as it does when a form is sent twice.
    """
    work.lock(lease.enrolment)
    work.reload(lease)
    if not lease.answer_count:
        raise Refused(gettext("This screen has no answer to correct yet."))
    payload = {"answers": answers, "comment": comment}
    before = lease.answers.get(number=lease.answer_count).payload
    if payload == before:
        return False
    if reason := why_final(lease):
        raise Refused(reason)
    if number != lease.answer_count + 1:
        raise Overtaken(gettext("You have changed this screen in another window since you opened this page."))

    # Only withdrawing a report needs a slot. Other scores keep the place of those that they replace.
    withdraws_report = bool(answers) and not before["answers"]
    work.submit(lease, number, payload, seat=withdraws_report)
    lease.ratings.update(corrected=True)
    if answers:
        rating.store_ratings(lease, sheet, answers)
    else:
        rating.offer_to_others(lease)
    return True
