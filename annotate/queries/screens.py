"""What a rater is shown. Only `Sheet`s leave here for a rater's page, and they name no system."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from django.db.models import Count

from annotate.designs import Page, Sheet
from annotate.designs.order import balanced_order
from annotate.models import Candidate, Enrolment, Item, Lease, Screen, Study
from annotate.queries.work import answered, units_left

COUNT_AHEAD = 500


def layout_of(study: Study, item_id: int, rater: int, screen: int) -> list[list[int]]:
    """The ids of the candidates at each position. Those with the same text share one, and are rated once."""
    candidates = list(
        Candidate.objects.filter(item=item_id).exclude(system="").order_by("pk").values_list("pk", "text")
    )
    if study.design.scale == "sentence":
        return [[pk] for pk, _ in candidates]
    by_text = defaultdict(list)
    for pk, text in candidates:
        by_text[" ".join(text.split())].append(pk)
    groups = list(by_text.values())
    return [groups[index] for index in balanced_order(len(groups), study.seed, rater, screen)]


def sheets_of(study: Study, leases: Sequence[Lease]) -> dict[int, Sheet]:
    """Each lease's screen, by the lease's id."""
    found = Screen.objects.filter(unit__in=[lease.unit_id for lease in leases])
    screens = {s.unit_id: s for s in found.select_related("item__article").defer("item__article__features")}
    shown = Candidate.objects.filter(pk__in=[group[0] for lease in leases for group in lease.layout])
    texts = dict(shown.values_list("pk", "text"))
    return {
        lease.pk: _sheet(
            study.design.pages[screen.page], screen.item, [texts[group[0]] for group in lease.layout]
        )
        for lease in leases
        if (screen := screens[lease.unit_id])
    }


def preview(study: Study, item: Item, page: int) -> Sheet:
    texts = dict(item.candidates.values_list("pk", "text"))
    return _sheet(
        study.design.pages[page],
        item,
        [texts[group[0]] for group in layout_of(study, item.pk, 0, item.number)],
    )


def practice(study: Study) -> list[Sheet]:
    return [
        Sheet(
            page,
            exercise.source if page.show_source else "",
            exercise.control,
            exercise.value,
            exercise.texts,
        )
        for page in study.design.pages
        if (exercise := page.practice)
    ]


def screen_counts(enrolment: Enrolment) -> Counter[tuple[str, int]]:
    """How many screens the rater has been dealt, by role and page."""
    rows = enrolment.leases.values_list("unit__screen__role", "unit__screen__page").annotate(Count("pk"))
    return Counter({(role, page): count for role, page, count in rows})


def rater_progress(enrolment: Enrolment) -> tuple[int, int | None]:
    """Screens answered, and the number to expect in all if it is near enough to count."""
    done, left = answered(enrolment), units_left(enrolment, COUNT_AHEAD)
    if left == COUNT_AHEAD:
        return done, None
    real = left + enrolment.leases.filter(slot__isnull=False).count()
    every = enrolment.pool.study.check_every
    return done, max(done + 1, real + (real // every if every else 0))


def _sheet(page: Page, item: Item, texts: Sequence[str]) -> Sheet:
    control, value = (item.control, item.value) if page.show_control else ("none", "")
    return Sheet(page, item.source if page.show_source else "", control, value, tuple(texts))
