"""What a rater is shown. A rater's page is built from a `Sheet`, which names no system."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from annotate.designs import Sheet, gold
from annotate.designs.order import balanced_order
from annotate.designs.schedule import subset_from_text
from annotate.models import Enrolment, Item, Lease, Study
from annotate.queries import sql
from annotate.queries.gold import gold_of, seed_of
from annotate.queries.work import unanswered_leases, units_left

COUNT_AHEAD = 500
CHECKS = "checks"
_TEXTS = "SELECT id, text FROM annotate_candidate WHERE item_id = %s"
_SOURCE = """SELECT control, value, CASE WHEN use_reference THEN reference ELSE text END
    FROM annotate_item item JOIN annotate_article article ON article.id = article_id WHERE item.id = %s"""


def layout_of(study: Study, item_id: int, rater: int, screen: int, subset: str = "") -> list[list[int]]:
    """The ids of the candidates at each position. Those with the same text share one, and are rated once."""
    if subset:
        return _layout_of_subset(study, item_id, rater, screen, subset)
    statement = "SELECT id, text FROM annotate_candidate WHERE item_id = %s AND system <> '' ORDER BY id"
    candidates = sql.rows(statement, item_id)
    if not study.design.compares_systems:
        return [[pk] for pk, _ in candidates]
    by_text = defaultdict(list)
    for pk, text in candidates:
        by_text[text if study.design.marks_text else " ".join(text.split())].append(pk)
    groups = list(by_text.values())
    return [groups[index] for index in balanced_order(len(groups), study.seed, rater, screen)]


def _layout_of_subset(study: Study, item_id: int, rater: int, screen: int, subset: str) -> list[list[int]]:
    ids = dict(sql.rows("SELECT system, id FROM annotate_candidate WHERE item_id = %s", item_id))
    shown = [ids[study.systems[place]] for place in subset_from_text(subset)]
    # Each subset has its own sequence of orders, so that no system tends to come first in all of its own.
    order = balanced_order(len(shown), f"{study.seed}:{subset}", rater, screen)
    return [[shown[index]] for index in order]


def screen_to_deal(unit_id: int) -> tuple[int, int, str]:
    """A unit's item, by id, its page and its subset of the systems."""
    return sql.rows("SELECT item_id, page, subset FROM annotate_screen WHERE unit_id = %s", unit_id)[0]


def times_dealt(enrolment: Enrolment, page: int, subset: str) -> int:
    """How many screens of this page have shown a rater these systems together, hidden checks aside."""
    statement = """SELECT COUNT(*) FROM annotate_lease lease
        JOIN annotate_screen screen ON screen.unit_id = lease.unit_id
        WHERE enrolment_id = %s AND page = %s AND subset = %s AND role = 'real'"""
    return sql.rows(statement, enrolment.pk, page, subset)[0][0]


def screen_of(unit_id: int) -> tuple[int, int]:
    """A unit's item, by id, and its page."""
    return sql.rows("SELECT item_id, page FROM annotate_screen WHERE unit_id = %s", unit_id)[0]


def sheets_of(study: Study, leases: Sequence[Lease]) -> dict[int, Sheet]:
    """Each lease's screen, by the lease's id."""
    sheets = {}
    for lease in leases:
        if gold_item := gold_of(lease):
            sheets[lease.pk] = gold_item.sheet(study.design)
        else:
            sheets[lease.pk] = _sheet(study, *screen_of(lease.unit_id), lease.layout)
    return sheets


def preview(study: Study, item: Item, page: int) -> Sheet:
    subset = item.screens.filter(page=page).order_by("pk").values_list("subset", flat=True).first()
    return _sheet(study, item.pk, page, layout_of(study, item.pk, 0, item.number, subset or ""))


def practice(study: Study) -> list[Sheet]:
    return [
        Sheet.of_exercise(page, exercise) for page in study.design.pages for exercise in page.practice_in_use
    ]


def real_screens(dealt: Mapping[str, int]) -> int:
    """From `Enrolment.dealt`, the screens that were neither hidden checks nor gold items."""
    return sum(count for name, count in dealt.items() if name.isdecimal())


def rater_progress(enrolment: Enrolment) -> tuple[int, int | None]:
    """Screens answered, and the number to expect in all if it is near enough to count."""
    dealt, left = sum(enrolment.dealt.values()), units_left(enrolment, COUNT_AHEAD)
    done = dealt - len(unanswered_leases(enrolment))
    if left == COUNT_AHEAD:
        return done, None
    study, real = enrolment.pool.study, left + real_screens(enrolment.dealt)
    expected = real + gold.expected(study.design, seed_of(enrolment), real)
    if study.check_every:
        expected += real // study.check_every
    return done, max(done + 1, expected)


def _sheet(study: Study, item_id: int, page_number: int, layout: Sequence[Sequence[int]]) -> Sheet:
    page, texts = study.design.pages[page_number], dict(sql.rows(_TEXTS, item_id))
    ((control, value, source),) = sql.rows(_SOURCE, item_id)
    if not page.show_control:
        control, value = "none", ""
    if not page.show_source:
        source = ""
    return Sheet(page, source, control, value, tuple(texts[group[0]] for group in layout))
