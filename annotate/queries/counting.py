"""The one rule that says whether an answer counts."""

from django.db.models import QuerySet

from annotate.models import Item, Screen, Study


def withdrawn_items(study: Study) -> QuerySet[Item]:
    """The items that left the study when the writer of one of their summaries was erased."""
    return study.items.filter(screens__role=Screen.Role.REAL, screens__unit__withdrawn=True).distinct()
