"""The plan of an existing study, and the way between a plan and its design file."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Min, Sum
from django.db.models.functions import Length

from annotate.designs import Design, rules
from annotate.designs.plan import ListedItem, Origin, StudyPlan
from annotate.errors import Refused
from annotate.formats.design_file import DrawnFromTable, read_design, write_design
from annotate.models import Corpus, Experiment, Output, Result, Study
from annotate.queries.additions import additions
from annotate.queries.inputs import draw_of
from annotate.queries.offers import system_names
from annotate.queries.renamed import with_present_names


def plan_of(study: Study) -> StudyPlan:
    """The plan that would make this study again, if the corpus and its systems have not changed.

    It is the study as it was opened, without what was added later.
    """
    pool, how = study.pool, draw_of(study)
    later_answers = study.additions.filter(panel="").aggregate(total=Sum("answers", default=0))["total"]
    plan = StudyPlan(
        name=study.name,
        design=study.design,
        systems=list(study.systems),
        items=max(1, study.items.filter(addition=None).count()),
        raters_per_item=pool.answers_per_unit - later_answers,
        seed=study.seed,
        target=study.target,
        check_every=study.check_every,
        long_source=how.long_source if how and how.long_source is not None else _long_source(study),
        screens_per_rater=pool.units_per_person,
    )
    if how is None:
        return plan
    plan = replace(
        plan,
        items=max(plan.items, how.wanted),
        articles=None if how.among is None else frozenset(how.among),
        item_list=tuple(ListedItem(*entry) for entry in how.listed),
        normalise=how.normalised,
    )
    if how.design_with_practice:
        plan = replace(plan, design=Design.from_json(how.design_with_practice), practice=False)
    if experiment := Experiment.objects.filter(pk=how.experiment or 0).first():
        plan = replace(plan, origin=origin_of(experiment, how.task, study.systems))
    return plan


def _long_source(study: Study) -> int | None:
    """For a study that did not record the length, one that picks out the same articles."""
    replaced = study.items.filter(use_reference=True)
    shortest = replaced.aggregate(length=Min(Length("article__text")))["length"]
    return None if shortest is None else shortest - 1


def origin_of(experiment: Experiment, task: str, systems: Sequence[str]) -> Origin:
    results = list(experiment.results.filter(task=task).select_related("system"))
    rated = [result for result in results if set(result.system.names) & set(systems)]
    # The methods text calls them the best of the contenders, which holds only if no other system beat one.
    others = [_rouge(result) for result in results if result not in rated]
    are_best = len(rated) == len(systems) and all(_rouge(each) >= max(others, default=0) for each in rated)
    contenders = len(results) if are_best or not others else 0
    return Origin(experiment.pk, task, requests_of(experiment, task, rated), contenders)


def _rouge(result: Result) -> float:
    return result.figures.get("rouge1", {}).get("value") or 0


def requests_of(
    experiment: Experiment, task: str, results: Sequence[Result]
) -> dict[tuple[int, str, str], str]:
    """What the experiment asked for this task, each request with its group."""
    control = task.removeprefix("oracle ")
    asks = experiment.asks.filter(control=control, oracle=control != task)
    rows: Iterable[tuple[int, str, str]]
    if control == task:
        rows = asks.values_list("article", "value", "group")
    else:
        # An oracle's value is worked out for each system, so only the outputs have it.
        outputs = Output.objects.filter(system__in=[result.system for result in results])
        rows = outputs.filter(article__in=asks.values("article")).values_list("article", "value", "group")
    return {(article, control, value): group for article, value, group in rows}


def design_file(study: Study) -> str:
    """The text of a TOML file with the study's whole design. It holds no rating and no system's output."""
    if study.is_imported:
        raise Refused("These ratings were imported, so sumlab does not know the study's design.")
    plan, drawn_from = plan_of(study), DrawnFromTable()
    if plan.articles is not None:
        keys = study.corpus.articles.order_by("pk").values_list("pk", "key")
        drawn_from.articles = [key for pk, key in keys if pk in plan.articles]
    if plan.origin:
        drawn_from.experiment, drawn_from.task = plan.origin.experiment, plan.origin.task
    later = textwrap.wrap(additions(study), 108)
    if later:
        later.insert(0, "This file gives the study as it was opened.")
    return write_design(plan, drawn_from) + "".join(f"# {line}\n" for line in later)


def plan_from_file(
    corpus: Corpus,
    text: str,
    name: str = "The design file",
    choices: Mapping[str, Any] | None = None,
    usual_systems: Sequence[str] = (),
) -> StudyPlan:
    """Read a design file for this corpus. A file that lists no systems takes all that were uploaded or run.

    `choices` override fields of the plan. `usual_systems`, if given, are taken in place of all.
    Raises `Refused`, with a message that begins with `name` and gives the place and the cause.
    """
    with rules.at(name):
        plan, drawn_from = read_design(text)
        plan = replace(plan, **(choices or {}))
        if not plan.systems and plan.design.compares_systems:
            own = corpus.systems.exclude(outputs=None).order_by("pk")
            plan = replace(plan, systems=list(usual_systems or own.values_list("name", flat=True)))
        plan = with_present_names(corpus, plan)
        rules.check_plan(plan, system_names(corpus))
        with rules.at("drawn_from"):
            return _narrowed(corpus, plan, drawn_from)


def _narrowed(corpus: Corpus, plan: StudyPlan, drawn_from: DrawnFromTable) -> StudyPlan:
    if drawn_from.articles is not None:
        ids = dict(corpus.articles.values_list("key", "pk"))
        for key in drawn_from.articles:
            if key not in ids:
                raise Refused(f"This corpus has no article “{key}”.")
        plan = replace(plan, articles=frozenset(ids[key] for key in drawn_from.articles))
    if drawn_from.experiment:
        experiment = Experiment.objects.filter(corpus=corpus, pk=drawn_from.experiment).first()
        if not experiment or not experiment.results.filter(task=drawn_from.task).exists():
            raise Refused(
                f"This corpus has no experiment {drawn_from.experiment} with the task '{drawn_from.task}'. "
                "Remove this table to draw from everything that the systems have answered."
            )
        plan = replace(plan, origin=origin_of(experiment, drawn_from.task, plan.systems))
    return plan
