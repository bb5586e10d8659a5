"""What the answers that count hold beyond their scores, such as marks and reasons."""

from collections.abc import Iterator

from django.db.models import QuerySet

from annotate.designs import Criterion
from annotate.designs.kinds.reports import Detailed
from annotate.models import Rating, Study
from annotate.queries.presentation import Presentation
from annotate.queries.ratings import ITEM, RATER, counted


def shown_ratings(study: Study, criterion: Criterion, presentation: Presentation) -> QuerySet[Rating]:
    """A criterion's ratings that count, of the systems and panels that the researcher has picked."""
    ratings = counted(study).filter(criterion=criterion.name)
    if presentation.systems and criterion.kind.about_each_text:
        ratings = ratings.filter(candidate__system__in=presentation.systems)
    if presentation.panels:
        ratings = ratings.filter(lease__enrolment__panel__in=presentation.panels)
    return ratings


def detailed(
    study: Study, criterion: Criterion, panel: str, group: str | None, presentation: Presentation
) -> Iterator[Detailed]:
    """One panel's answers on a group of items, or on all if it is None. Systems have their printed names."""
    ratings = shown_ratings(study, criterion, presentation).filter(lease__enrolment__panel=panel)
    if group is not None:
        ratings = ratings.filter(**{f"{ITEM}__group": group})
    fields = f"{ITEM}__number", RATER, "candidate__system", "candidate__text", "detail"
    for item, rater, system, text, detail in ratings.order_by("pk").values_list(*fields):
        yield Detailed(str(item), rater, presentation.name_of(system), text, detail)
