"""Changing a study that has never been opened."""

from collections.abc import Callable
from dataclasses import replace

from django.db import transaction

from annotate.actions import inputs, shares, work
from annotate.actions.metrics import OWN, merge_metrics
from annotate.actions.studies import build_study
from annotate.designs import Design, Exercise, rules
from annotate.designs.plan import StudyPlan
from annotate.errors import Refused
from annotate.models import Candidate, Pool, Study
from annotate.queries.exercises import Place, find_exercise, items_at
from annotate.queries.inputs import draw_of
from annotate.queries.plans import plan_of

CHANGED_MEANWHILE = "Someone changed or removed this item while your page was open, so nothing was saved."


def is_editable(study: Study) -> bool:
    return study.pool.state == Pool.State.DRAFT and study.has_own_design and not study.provenance


def _locked(study: Study) -> Study:
    """The study as it is now. Nobody can open or edit it until this transaction ends."""
    work.lock_pool(study.pool_id)
    study = Study.objects.select_related("pool").get(pk=study.pk)
    if not is_editable(study):
        raise Refused(
            "Only a draft study can be edited. This one has been opened, or is a pilot or an import."
        )
    return study


@transaction.atomic
def edit_draft(study: Study, change: Callable[[StudyPlan], StudyPlan]) -> Study:
    """Build a draft again from a changed plan. Its address, its raters' links and its crowd's terms stay.

    `change` is given the plan as it is under the lock, so that it cannot undo an edit that it has not seen.
    """
    study = _locked(study)
    before = plan_of(study)
    plan = change(before)
    uploaded = {key: metrics for _, key, metrics in _uploaded_metrics(study) if metrics}
    study.pool.units.all().delete()
    study.items.all().delete()
    study.pool.enrolments.update(practice=[])
    if (plan.systems, plan.design.criteria) != (before.systems, before.design.criteria):
        study.presentation = ""
    study = build_study(study.corpus, plan, study)
    shares.divide(study.pool_id)
    if uploaded:
        merge_metrics({pk: uploaded[key] for pk, key, _ in _uploaded_metrics(study) if key in uploaded})
    return Study.objects.get(pk=study.pk)


def _uploaded_metrics(study: Study) -> list[tuple[int, tuple[object, ...], dict[str, float]]]:
    """Each summary's id, what identifies it in a new draw, and the metrics that the researcher gave it."""
    rows = Candidate.objects.filter(item__study=study).values_list(
        "pk", "metrics", "item__article", "item__control", "item__value", "system"
    )
    return [
        (pk, tuple(key), {name: value for name, value in metrics.items() if name.startswith(OWN)})
        for pk, metrics, *key in rows
    ]


@transaction.atomic
def put_exercise(study: Study, place: Place, exercise: Exercise | None) -> None:
    """Add, replace or (with None) remove a practice or gold item. The study's own items stay as they are."""
    study = _locked(study)
    plan = plan_of(study)
    if place.page >= len(plan.design.pages):
        raise Refused("This screen was removed while your page was open, so nothing was saved.")
    page = plan.design.pages[place.page]
    exercises = list(items_at(page, place.use))
    new = [exercise] if exercise else []
    if not place.item:
        exercises += new
    elif old := find_exercise(plan.design, place):
        index = exercises.index(old)
        exercises[index : index + 1] = new
    else:
        raise Refused(CHANGED_MEANWHILE)
    pages = list(plan.design.pages)
    if place.use == "gold":
        pages[place.page] = page.with_exercises(page.exercises, exercises)
    else:
        pages[place.page] = page.with_exercises(exercises, page.gold)
        study.pool.enrolments.update(practice=[])
    _store_design(study, replace(plan.design, pages=tuple(pages)), plan.practice)


def _store_design(study: Study, design: Design, with_practice: bool) -> None:
    rules.check_design(design)
    study.design_json = (design if with_practice else design.without_practice()).to_json()
    study.save(update_fields=["design_json"])
    if not with_practice and (how := draw_of(study)):
        inputs.record(study, replace(how, design_with_practice=design.to_json()))
