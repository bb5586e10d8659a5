"""The one rule that says whether an answer counts.

An answer counts unless one of the `Reason`s applies to it. Results, datasets and the work engine all ask
here. No reason looks at pay, or at whether the campaign or study is open now.

Functions that take a `lease` build a condition for any query: it is the path from that query's model to the
lease, such as "submission__lease__", or nothing for a query on leases.
"""

from django.db.models import Case, Q, QuerySet, TextChoices, Value, When
from django.utils.translation import gettext_lazy

from annotate.models import Enrolment, Item, Lease, Pool, Screen, Study

COUNTED = "counted"
# The status of a rating whose rater has since sent another answer to the same screen.
CORRECTED = "corrected"


class Reason(TextChoices):
    """Why an answer is kept but does not count. The first that applies is the one reported."""

    # Translators: this and the next five follow the word "because".
    EXCLUDED = "excluded", gettext_lazy("the researcher has ended this person's part")
    LEFT = "left", gettext_lazy("its author's place on Prolific ended before they finished")
    WITHDRAWN = "withdrawn", gettext_lazy("the item has been taken out of the study or campaign")
    OVER_CAP = "over_cap", gettext_lazy("it is one more than a person may do")
    AFTER_CLOSE = "after_close", gettext_lazy("it came after the work had closed")
    LATE = "late", gettext_lazy("others had already given all the answers wanted")


def _conditions(lease: str) -> dict[Reason, Q]:
    def where(**fields: object) -> Q:
        return Q(**{lease + name: value for name, value in fields.items()})

    # A writer's lease gives up its slot when one summary is rejected, and the other may still count.
    rating_without_slot = where(
        enrolment__pool__kind=Pool.Kind.RATING, state=Lease.State.RELEASED, answer_count__gt=0
    )
    return {
        Reason.EXCLUDED: where(enrolment__excluded=True),
        Reason.LEFT: where(enrolment__ended=Enrolment.Ended.LEFT),
        Reason.WITHDRAWN: where(unit__withdrawn=True),
        Reason.OVER_CAP: where(over_cap=True),
        Reason.AFTER_CLOSE: where(after_close=True),
        Reason.LATE: where(state=Lease.State.SURPLUS) | rating_without_slot,
    }


def uncounted(lease: str = "") -> Q:
    """The answers that do not count."""
    return Q(*_conditions(lease).values(), _connector=Q.OR)


def uncounted_ratings() -> Q:
    """The ratings that do not count. Of a rater's answers to one screen, only the last can."""
    return Q(corrected=True) | uncounted("lease__")


def rating_status() -> Case:
    """As `status`, for a query on ratings."""
    return Case(When(corrected=True, then=Value(CORRECTED)), default=status("lease__"))


def barred() -> Q:
    """The leases whose answers may not hold a slot. Late answers are left out, since they may yet get one."""
    conditions = [condition for reason, condition in _conditions("").items() if reason != Reason.LATE]
    return Q(*conditions, _connector=Q.OR)


def status(lease: str = "") -> Case:
    """An expression that gives each row its `Reason`, or `COUNTED`."""
    cases = [When(condition, then=Value(reason.value)) for reason, condition in _conditions(lease).items()]
    return Case(*cases, default=Value(COUNTED))


def reason_for(lease: Lease) -> Reason | None:
    """Why this lease's answer does not count, or None if it does."""
    found = Lease.objects.filter(pk=lease.pk).values_list(status(), flat=True).get()
    return None if found == COUNTED else Reason(found)


def withdrawn_items(study: Study) -> QuerySet[Item]:
    """The items that left the study when the writer of one of their summaries was erased."""
    kept = study.items.filter(dropped_because="")
    return kept.filter(screens__role=Screen.Role.REAL, screens__unit__withdrawn=True).distinct()


def dropped_items(study: Study) -> QuerySet[Item]:
    """The items that a researcher has taken out of the study."""
    return study.items.exclude(dropped_because="").order_by("number")
