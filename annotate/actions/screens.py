"""Making the screens of a study's items."""

from collections import defaultdict
from collections.abc import Sequence

from annotate.actions import work
from annotate.designs.schedule import Schedule, subset_from_text, subset_to_text
from annotate.models import Candidate, Item, Screen, Study


def add_screens(study: Study, items: Sequence[Item]) -> list[Screen]:
    """Make the screens, units and slots of new items, whose candidates must be stored already.

    An item may get several screens for one page. The caller holds a transaction, and bars the items' writers
    from the units.
    """
    # The screens are ordered page by page, so that a rater keeps one question for many screens and judges
    # fluency before seeing any source.
    screens = [screen for page in range(len(study.design.pages)) for screen in _of_page(study, items, page)]
    for screen, unit in zip(screens, work.add_units(study.pool, len(screens)), strict=True):
        screen.unit = unit
    return Screen.objects.bulk_create(screens, work.BATCH)


def _of_page(study: Study, items: Sequence[Item], page: int) -> list[Screen]:
    if not (dealt := study.design.pages[page].subsets_dealt(len(study.systems))):
        return [Screen(item=item, page=page) for item in items]
    size, count = dealt
    # Groups of items are reported apart, so each has its own schedule. It goes on from the earlier items.
    schedules: dict[str, Schedule] = defaultdict(lambda: Schedule(len(study.systems), study.seed))
    earlier = Screen.objects.filter(item__study=study, page=page, role=Screen.Role.REAL).exclude(subset="")
    for group, subset in earlier.filter(unit__withdrawn=False).values_list("item__group", "subset"):
        schedules[group].record(subset_from_text(subset))
    candidates = Candidate.objects.filter(item__study=study).values_list("item", "system", "text")
    texts = {(item_id, system): " ".join(text.split()) for item_id, system, text in candidates}
    return [
        Screen(item=item, page=page, subset=subset_to_text(subset))
        for item in items
        for subset in schedules[item.group].deal(
            [texts[item.pk, name] for name in study.systems], size, count
        )
    ]
