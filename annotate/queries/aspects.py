"""The articles that are suggested for an aspect."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import F
from django.db.models.functions import Substr

from annotate.models import Aspect, AspectMatch

SHOWN = 3


@dataclass(frozen=True)
class Suggestion:
    """How many articles reach an aspect's bar, with the best of them and those nearest to the bar."""

    aspect: Aspect
    suggested: int
    matched: int
    # Each match has its article's `key` and its `passage`.
    best: Sequence[AspectMatch]
    just_above: Sequence[AspectMatch]
    just_below: Sequence[AspectMatch]

    @property
    def groups(self) -> list[tuple[str, Sequence[AspectMatch]]]:
        named = {"The closest": self.best, "The last that are suggested": self.just_above}
        named["The first that are left out"] = self.just_below
        return [(name, matches) for name, matches in named.items() if matches]


def suggestion(aspect: Aspect) -> Suggestion:
    if aspect.bar is None:
        return Suggestion(aspect, 0, 0, [], [], [])
    above = aspect.matches.filter(score__gte=aspect.bar)
    best = list(above.order_by("-score", "pk").values_list("pk", flat=True)[:SHOWN])
    last = above.exclude(pk__in=best).order_by("score", "-pk")[:SHOWN]
    below = aspect.matches.filter(score__lt=aspect.bar).order_by("-score", "pk")[:SHOWN]
    nearest = [list(each.values_list("pk", flat=True)) for each in (last, below)]
    return Suggestion(aspect, above.count(), aspect.matches.count(), *map(_with_passages, [best, *nearest]))


def _with_passages(ids: Sequence[int]) -> list[AspectMatch]:
    passage = Substr("article__text", F("start") + 1, F("end") - F("start"))
    matches = AspectMatch.objects.filter(pk__in=ids).annotate(key=F("article__key"), passage=passage)
    return list(matches.order_by("-score", "pk"))
