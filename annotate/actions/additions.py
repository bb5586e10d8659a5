"""Adding work to a study that has been opened. Each addition is recorded, for the methods text."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Max, QuerySet

from annotate.actions import inputs, raters, studies, work
from annotate.actions.projects import log
from annotate.designs import PILOT
from annotate.errors import Refused
from annotate.models import Addition, Lease, Pool, Recruitment, Slot, Study, Unit
from annotate.models.inputs import Draw
from annotate.queries import offers
from annotate.queries.additions import what_was_added
from annotate.queries.inputs import draw_of
from annotate.queries.plans import plan_of
from annotate.queries.renamed import systems_by_name
from annotate.queries.work import progress

# Screens that one addition may ask for.
MAX_NEW_SLOTS = 200_000


@dataclass(frozen=True)
class More:
    """What a researcher wants added."""

    # New items, which every panel rates.
    items: int = 0
    # More answers for each item. With `is_new_panel`, the answers that the new panel gives.
    answers: int = 0
    # New raters. They get links under `names`, or else come from the crowd.
    raters: int = 0
    names: Sequence[str] = ()
    # How many of the study's items each new rater rates, on top of the answers wanted so far.
    items_each: int = 0
    panel: str = ""
    is_new_panel: bool = False
    # Whether those who come by the shared link from now on join the new panel.
    is_crowd: bool = False
    # Keeps `items` and `items_each` to one group of items.
    group: str = ""
    advised: bool = False


@transaction.atomic
def extend(study: Study, more: More, user: User | None, seen: int | None = None) -> Addition:
    """Add to a study, and open it again if it was closed.

    `seen` is how many additions the researcher's page showed, so that two tabs cannot order one twice.
    """
    work.lock_pool(study.pool_id)
    study = Study.objects.select_related("pool", "corpus").get(pk=study.pk)
    _check(study, more, seen)
    addition = study.additions.create(
        answers_before=progress(study.pool).done,
        advised=more.advised,
        answers=more.answers,
        raters=more.raters,
        items_each=more.items_each,
        panel=more.panel,
        is_new_panel=more.is_new_panel,
    )
    if more.is_new_panel:
        _add_panel(study.pool, more)
    elif more.answers:
        _add_answers(study.pool, more)
    if more.items_each:
        _add_places_for_new_raters(study, more)
    if more.items:
        _add_items(study, addition, more)
    if more.names:
        raters.invite(study, more.names, more.panel, even_shares=True)
    # Answers that came too late for a slot may have one now.
    work.recount(Lease.objects.filter(enrolment__pool=study.pool, state=Lease.State.SURPLUS))
    work.set_open(study.pool, True)
    log(study.pool.project_id, user, "added to a study", f"{study.name}: {what_was_added(addition)}")
    return addition


def _check(study: Study, more: More, seen: int | None) -> None:
    pool = study.pool
    if study.provenance:
        raise Refused("These ratings were not collected here, so nothing can be added to them.")
    if pool.state == Pool.State.DRAFT:
        raise Refused("This study is still a draft, so edit it instead.")
    if seen is not None and seen != study.additions.count():
        raise Refused(
            "The study has been added to since this page was loaded, so nothing more was added. "
            "Look at what it has now, under Add more."
        )
    if not (more.items or more.answers or more.raters):
        raise Refused("Say what to add.")
    labels = raters.told_apart(more.names)
    # A writer is invited by pseudonym, and has only one place in a study whatever its label.
    pseudonyms = pool.enrolments.filter(participant__pseudonym__in=[label.upper() for label in labels])
    if known := (pool.enrolments.filter(label__in=labels) | pseudonyms).first():
        raise Refused(
            f"{known.label or known.participant.pseudonym} is in this study already, and nobody rates a "
            "screen twice. If this is another person, add something to the name, such as an initial."
        )


def _live_units(pool: Pool) -> QuerySet[Unit]:
    return pool.units.filter(private=False, withdrawn=False).order_by("pk")


def _add_slots(pool: Pool, each: int, panel: str) -> None:
    """Give every screen more slots. Those of a dropped item get them too, in case it is put back."""
    units = list(pool.units.filter(private=False).order_by("pk").values_list("pk", "withdrawn"))
    _check_size(len(units) * each)
    slots = [
        Slot(pool=pool, unit_id=unit, panel=panel, free=not withdrawn)
        for unit, withdrawn in units
        for _ in range(each)
    ]
    Slot.objects.bulk_create(slots, work.BATCH)


def _check_size(slots: int) -> None:
    if slots > MAX_NEW_SLOTS:
        raise Refused(f"That would add {slots:,} screens. Add at most {MAX_NEW_SLOTS:,} at a time.")


def _add_answers(pool: Pool, more: More) -> None:
    if more.panel in pool.own_panels:
        pool.own_panels[more.panel] += more.answers
    elif more.panel:
        raise Refused(f"The panel “{more.panel}” has no screens of its own.")
    else:
        pool.answers_per_unit += more.answers
    pool.save(update_fields=["own_panels", "answers_per_unit"])
    _add_slots(pool, more.answers, more.panel)


def _add_panel(pool: Pool, more: More) -> None:
    in_use = {*pool.own_panels, *pool.enrolments.values_list("panel", flat=True)}
    if not more.panel or more.panel.casefold() in map(str.casefold, in_use):
        raise Refused("Give the new panel a name that no panel of this study has.")
    if more.is_crowd:
        if Recruitment.objects.filter(pool=pool, visits__enrolment__label="").exists():
            raise Refused("A crowd has already joined this study, so another cannot be kept apart from it.")
        pool.crowd_panel = more.panel
    pool.own_panels[more.panel] = more.answers
    pool.save(update_fields=["own_panels", "crowd_panel"])
    _add_slots(pool, more.answers, more.panel)


def _add_places_for_new_raters(study: Study, more: More) -> None:
    """Spread the new raters' answers over the items, beginning with those that have fewest."""
    pool = study.pool
    panel = more.panel if more.panel in pool.own_panels else ""
    units = _live_units(pool)
    if more.group:
        units = units.filter(screen__item__group=more.group)
    screens = defaultdict(list)
    for unit, item in units.values_list("pk", "screen__item"):
        screens[item].append(unit)
    if more.items_each > len(screens):
        raise Refused(f"There are only {len(screens):,} items to rate, and nobody rates one twice.")
    screens_each = more.items_each * max(map(len, screens.values()))
    if more.names and pool.units_per_person and screens_each > pool.units_per_person:
        raise Refused(
            f"That is {screens_each:,} screens for each rater, and this study allows a person "
            f"{pool.units_per_person:,}. Add more raters with fewer items each."
        )
    _check_size(more.raters * screens_each)
    wanted = dict(pool.slots.filter(panel=panel).values_list("unit").annotate(Count("pk")))
    order = list(screens)
    random.Random(f"{study.seed}:{study.additions.count()}").shuffle(order)
    order.sort(key=lambda item: wanted[screens[item][0]])
    newest = pool.enrolments.aggregate(newest=Max("pk", default=0))["newest"]
    slots = [
        Slot(pool=pool, unit_id=unit, panel=panel, after_enrolment=newest)
        for turn in range(more.raters * more.items_each)
        for unit in screens[order[turn % len(order)]]
    ]
    Slot.objects.bulk_create(slots, work.BATCH)


def _add_items(study: Study, addition: Addition, more: More) -> None:
    """Draw as the study first did, from what it does not have yet. There may be fewer than were asked for."""
    if study.design.key == PILOT.key:
        raise Refused("A pilot is fixed to the verdicts of the day it was drawn. Draw another pilot instead.")
    if gone := sorted(
        set(study.systems) - {*offers.system_names(study.corpus), *systems_by_name(study.corpus)}
    ):
        raise Refused(f"This corpus no longer has the outputs of {', '.join(gone)}.")
    addition.seed = (study.seed + study.additions.count()) % 2**31
    plan = replace(plan_of(study), items=more.items, item_list=(), seed=addition.seed)
    taken = set(study.items.values_list("article", "control", "value"))
    chosen, how = studies.choose_items(study.corpus, plan, taken, more.group)
    if not chosen:
        raise Refused(
            "The study already has every item that its systems can be compared on. "
            "Upload their outputs for more articles first."
        )
    if more.advised and len(chosen) < more.items:
        raise Refused(
            f"Nothing was added, because the advice needs {more.items:,} more items and only {len(chosen):,} "
            "are left. Upload the systems' outputs for more articles, or choose your own amounts here."
        )
    if first := draw_of(study):
        inputs.record(study, _with_new_items(first, studies.with_systems(how, study.corpus, plan, chosen)))
    addition.draw = vars(how) | {"group": more.group}
    addition.save(update_fields=["draw", "seed"])
    studies.store_items(study, plan, chosen, addition)
    if study.systems:
        studies.start_scoring(study)


def _with_new_items(first: Draw, later: Draw) -> Draw:
    """The first draw's record, with what it says about the systems made true of the new items too."""
    if changed := [name for name, was in first.signatures.items() if later.signatures.get(name) != was]:
        raise Refused(
            f"The settings of {', '.join(changed)} have changed since this study was drawn, "
            "so new items could not be compared with the old. Make a new study."
        )
    return replace(
        first,
        uncontrolled=list(dict.fromkeys([*first.uncontrolled, *later.uncontrolled])),
        trained_on=dict(Counter(first.trained_on) + Counter(later.trained_on)),
    )


def new_rater_names(study: Study, count: int) -> list[str]:
    """Names for links that are made before the researcher has said who gets them."""
    used = set(study.pool.enrolments.values_list("label", flat=True))
    names = (f"New rater {number}" for number in range(1, len(used) + count + 1))
    return [name for name in names if name not in used][:count]
