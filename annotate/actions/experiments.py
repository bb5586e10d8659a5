"""Starting experiments."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import inputs
from annotate.actions.chat_calls import set_cap
from annotate.actions.experiment_quotes import at_endpoints, quotes
from annotate.actions.experiment_studies import study_from as study_from  # Defined here in release 0.1.
from annotate.actions.imports import Target, batches
from annotate.actions.outputs import article_ids
from annotate.actions.playground import play as play  # Defined here in release 0.1.
from annotate.actions.projects import log
from annotate.errors import Refused
from annotate.formats.mapped import Source
from annotate.formats.outputs import read_asks
from annotate.formats.rows import Row
from annotate.models import Allowance, Ask, Corpus, Experiment, Training
from annotate.models.chat import ChatSettings
from annotate.models.inputs import ExperimentInputs
from annotate.queries import installation, leakage
from annotate.queries.chat import needs_cap, settings_named
from annotate.queries.modelling import eligible, require_supported
from ctrlsum.systems.names import read_name
from modelsvc import jobs


@dataclass(frozen=True)
class ExperimentPlan:
    systems: Sequence[str]
    tasks: Sequence[str]
    articles: int = 10
    # Empty for every split.
    split: str = ""
    bertscore: bool = False
    seed: int = 0
    faithfulness: bool = False


Plan = ExperimentPlan  # Its name in release 0.1.


@transaction.atomic
def start_experiment(corpus: Corpus, plan: ExperimentPlan, requests: Source | None = None) -> Experiment:
    """Draw the articles and start the experiment.

    `requests` is a table of further requests, such as questions, with their references. An experiment that
    calls an endpoint waits for `allow`.
    """
    corpus = Target.of(corpus).locked()
    trainings = usable_trainings(corpus, plan.systems)
    pool, left_out = _pool(corpus, plan, trainings)
    random.Random(plan.seed).shuffle(pool)
    experiment = corpus.experiments.create(
        name=unused_experiment_name(corpus),
        systems=list(plan.systems),
        tasks=list(plan.tasks),
        articles=pool[: plan.articles],
        bertscore=plan.bertscore,
        faithfulness=plan.faithfulness,
        seed=plan.seed,
    )
    if requests:
        _store_requests(experiment, requests, trainings)
    controls = {task.removeprefix("oracle ") for task in plan.tasks}
    controls.update(experiment.asks.values_list("control", flat=True).distinct())
    require_supported(corpus.project_id, plan.systems, controls)
    chats = {name: found for name in plan.systems if (found := settings_named(corpus.project_id, name))}
    if trainings or any(_needs_models(name, chats.get(name)) for name in plan.systems):
        installation.require(installation.SUMMARIZERS)
    if "entity" in plan.tasks or plan.bertscore or plan.faithfulness:
        installation.require(installation.SCORERS)
    experiment.trainings.set(training for training in trainings if not training.artifact_id)
    sample = ExperimentInputs(
        plan.split, len(pool), left_out, chat={name: vars(each) for name, each in chats.items()}
    )
    inputs.fix_experiment(experiment, sample, trainings)
    if any(each.endpoint for each in chats.values()):
        Allowance.objects.create(experiment=experiment)
    return start_when_trained(experiment.pk)


def _needs_models(name: str, chat: ChatSettings | None) -> bool:
    """For a system that was not trained here. `chat` holds its settings, if it is a chat model."""
    if chat:
        return not chat.endpoint
    return read_name(name).kind.needs_models


@transaction.atomic
def start_within_cap(corpus: Corpus, plan: ExperimentPlan, cap: int | None, user: User | None) -> Experiment:
    """For a program. If the experiment needs a cap and has none, the refusal gives its estimate."""
    experiment = start_experiment(corpus, plan)
    if not at_endpoints(experiment):
        return experiment
    if cap is None:
        raise Refused(needs_cap(quotes(experiment)))
    return allow(experiment, cap, user)


@transaction.atomic
def allow(experiment: Experiment, cap: int, user: User | None) -> Experiment:
    """Give an experiment its cap on tokens, and start it or let it go on."""
    experiment = Experiment.objects.select_for_update(no_key=True).get(pk=experiment.pk)
    project_id = experiment.corpus.project_id
    set_cap(experiment.allowance, cap, at_endpoints(experiment).values(), project_id, user)
    log(project_id, user, "set a cap", f"{cap:,} tokens, for “{experiment.name}” of {experiment.corpus.name}")
    if experiment.job:
        jobs.retry(experiment.job)
    return start_when_trained(experiment.pk)


def unused_experiment_name(corpus: Corpus) -> str:
    taken = list(corpus.experiments.values_list("name", flat=True))
    number = len(taken) + 1
    while f"Experiment {number}" in taken:
        number += 1
    return f"Experiment {number}"


def usable_trainings(corpus: Corpus, systems: Sequence[str]) -> list[Training]:
    """The models trained here among these systems. An experiment waits for one that is still training."""
    trainings = list(dict.fromkeys(leakage.trainings_named(corpus.project_id, systems).values()))
    for training in trainings:
        if not training.artifact_id and not (training.job and training.job.active):
            raise Refused(f"The training of “{training.name}” has stopped short. Try it again first.")
    return trainings


def _pool(corpus: Corpus, plan: ExperimentPlan, trainings: Sequence[Training]) -> tuple[list[int], list[int]]:
    """The ids of the articles to draw from, and of those left out because a model was trained on them."""
    if not plan.tasks:
        return [], []
    for training in trainings:
        if training.corpus_id == corpus.pk and plan.split not in ("test", "validation"):
            raise Refused(
                f"“{training.name}” was trained on this corpus, so choose its test or validation articles."
            )
    pool = list(eligible(corpus, plan.tasks, plan.split).order_by("pk").values_list("pk", flat=True))
    if not pool:
        raise Refused("No such article has what these controls need: a reference, or an accepted summary.")
    seen = leakage.trained_on_by(trainings, corpus)
    unseen = [pk for pk in pool if pk not in seen]
    if not unseen:
        raise Refused(f"“{seen[pool[0]]}” was trained on these articles, in another corpus. Choose others.")
    return unseen, [pk for pk in pool if pk in seen]


def _store_requests(experiment: Experiment, requests: Source, trainings: Sequence[Training]) -> None:
    first_rows: dict[int, Row] = {}
    for rows in batches(read_asks(requests)):
        ids = article_ids(experiment.corpus, [row for row, _ in rows], Counter())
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
        if trainings:
            for row, _ in rows:
                first_rows.setdefault(ids[row.key], Row(row.row.file, row.row.number, {}))
    # This check comes last, because the file may have added copies of training articles under other ids.
    seen = leakage.trained_on_by(trainings, experiment.corpus)
    for article_id, place in first_rows.items():
        if article_id in seen:
            raise place.error(
                f"“{seen[article_id]}” was trained on this article. Ask it about test or validation articles."
            )


def start_when_trained(pk: int) -> Experiment:
    """Start the experiment's job, unless it still waits for a model or for its cap.

    The row is locked, so that two trainings that finish together start only one job.
    """
    experiment = Experiment.objects.select_for_update(no_key=True).get(pk=pk)
    has_no_cap = Allowance.objects.filter(experiment=experiment, cap=None).exists()
    if not experiment.job_id and not has_no_cap and not experiment.trainings.filter(artifact=None).exists():
        title, scope = f"Run “{experiment.name}”", experiment.corpus.scope
        experiment.job = jobs.enqueue("experiment", title=title, scope=scope, experiment_id=pk)
        experiment.save(update_fields=["job"])
    return experiment
