"""Experiments, the studies made from them, and the playground's requests."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction

from annotate.actions import studies
from annotate.actions.imports import Target, batches
from annotate.actions.outputs import article_ids
from annotate.designs import MAX_SYSTEMS, PRESETS
from annotate.errors import Refused
from annotate.formats.outputs import read_asks
from annotate.models import Ask, Corpus, Experiment, Member, Study
from annotate.queries import offers
from annotate.queries.modelling import TASKS, eligible, play_scope
from ctrlsum.control import Request
from modelsvc import jobs
from modelsvc.models import Job


@dataclass(frozen=True)
class Plan:
    systems: Sequence[str]
    tasks: Sequence[str]
    articles: int = 10
    # Empty for every split.
    split: str = ""
    bertscore: bool = False
    seed: int = 0


@transaction.atomic
def start_experiment(corpus: Corpus, plan: Plan, requests: Path | None = None) -> Experiment:
    """`requests` is a table of further requests, such as questions, with their references."""
    corpus = Target.of(corpus).locked()
    seen = corpus.trainings.filter(name__in=[name.partition(",")[0] for name in plan.systems]).first()
    if seen and plan.tasks and not plan.split:
        raise Refused(f"“{seen.name}” was trained on this corpus, so choose its test or validation articles.")
    pool = list(eligible(corpus, plan.tasks, plan.split).order_by("pk").values_list("pk", flat=True))
    if plan.tasks and not pool:
        raise Refused("No such article has what these controls need: a reference, or an accepted summary.")
    random.Random(plan.seed).shuffle(pool)
    experiment = corpus.experiments.create(
        name=f"Experiment {corpus.experiments.count() + 1}",
        systems=list(plan.systems),
        tasks=list(plan.tasks),
        articles=pool[: plan.articles] if plan.tasks else [],
        bertscore=plan.bertscore,
        seed=plan.seed,
    )
    for rows in batches(read_asks(requests)) if requests else ():
        ids = article_ids(corpus, [row for row, _ in rows], Counter())
        Ask.objects.bulk_create(
            Ask(
                experiment=experiment,
                article_id=ids[row.key],
                control=row.control,
                value=row.value,
                group=row.group,
                references=references,
            )
            for row, references in rows
        )
    return start_when_trained(experiment.pk)


def start_when_trained(pk: int) -> Experiment:
    """Give the experiment its job, unless it waits for a model. The lock lets only one training do so."""
    experiment = Experiment.objects.select_for_update(no_key=True).get(pk=pk)
    if not experiment.job_id and not experiment.trainings.filter(artifact=None).exists():
        title, scope = f"Run “{experiment.name}”", experiment.corpus.scope
        experiment.job = jobs.enqueue("experiment", title=title, scope=scope, experiment_id=pk)
        experiment.save(update_fields=["job"])
    return experiment


def study_from(experiment: Experiment, task: str) -> Study:
    """A draft on the outputs for one task. A lone system is set beside its uncontrolled self, or lead-3.

    Of more systems than fit on a screen, it takes the best by ROUGE-1.
    """
    results = experiment.results.select_related("system")
    ranked = sorted(
        results.filter(task=task), key=lambda each: -(each.figures.get("rouge1", {}).get("value") or 0)
    )
    names = [result.system.name for result in sorted(ranked[:MAX_SYSTEMS], key=lambda each: each.pk)]
    if not names:
        raise Refused("This experiment has no outputs for that control yet.")
    if len(names) == 1:
        plain = results.filter(task="none").exclude(task=task).first()
        names.append(plain.system.name if plain else offers.LEAD)
    design = PRESETS["quality" if task == "none" else "control"]
    articles = frozenset(experiment.asks.values_list("article", flat=True))
    name = f"{experiment.name}: {TASKS[task].lower()}"
    plan = studies.Plan(name, design, names, seed=experiment.seed, articles=articles)
    return studies.create_study(experiment.corpus, plan)


@transaction.atomic
def play(member: Member, systems: Sequence[str], request: Request) -> None:
    """A job for each system, in place of this user's last ones, so that no pasted text piles up."""
    Job.objects.filter(scope=play_scope(member)).delete()
    for name in systems:
        jobs.enqueue(
            "play",
            title=name,
            scope=play_scope(member),
            project_id=member.project_id,
            name=name,
            **vars(request),
        )
