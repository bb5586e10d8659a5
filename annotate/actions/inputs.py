"""Recording the inputs of a result. Call these functions in the transaction that creates the result."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from django.db.models import QuerySet
from django.utils import timezone

from annotate.models import Check, Corpus, Experiment, Inputs, Release, Study, Summary, Training
from annotate.models.inputs import ExperimentInputs, PilotInputs, Recorded, ReleaseInputs, TrainingInputs
from annotate.queries import cards, ratings
from annotate.queries.coverage import named_studies
from annotate.queries.inputs import owned_by
from annotate.queries.modelling import training_articles
from annotate.queries.summaries import accepted
from modelsvc.models import Job


def record(owner: Release | Study | Training | Experiment, inputs: Recorded) -> None:
    Inputs.objects.update_or_create(**owned_by(owner), defaults={"data": vars(inputs)})


def fix_release(release: Release) -> ReleaseInputs:
    corpus = release.corpus
    studies = named_studies(corpus)
    about = cards.about(
        corpus,
        version=release.version,
        licence=release.licence,
        with_text=release.with_text,
        creator=release.creator,
        url=release.url,
        as_of=f"{timezone.now():%Y-%m-%d %H:%M} UTC",
    )
    inputs = ReleaseInputs(
        summaries=_ids(accepted(corpus)),
        ratings=[pk for study, _ in studies for pk in _ids(ratings.counted(study))],
        without_reference=_ids(corpus.articles.filter(reference="").exclude(tasks=None)),
        studies=[(study.pk, name) for study, name in studies],
        about=vars(about),
    )
    record(release, inputs)
    return inputs


def fix_pilot(study: Study) -> None:
    summaries = Summary.objects.filter(pk__in=study.items.values("candidates__summary"))
    checks = defaultdict(list)
    for summary, check in Check.objects.filter(summary__in=summaries, current=True).values_list(
        "summary", "pk"
    ):
        checks[summary].append(check)
    verdicts = summaries.values_list("pk", "filter_verdict")
    record(study, PilotInputs([(pk, verdict, checks[pk]) for pk, verdict in verdicts]))


def fix_training(training: Training) -> TrainingInputs:
    articles = training_articles(training.corpus)
    inputs = TrainingInputs(_ids(articles.filter(split="train")), _ids(articles.filter(split="validation")))
    record(training, inputs)
    return inputs


def fix_experiment(experiment: Experiment, sample: ExperimentInputs, trainings: Sequence[Training]) -> None:
    """Record all that the experiment's job will read. `sample` says how its articles were drawn."""
    corpus, drawn = experiment.corpus, set(experiment.articles)
    summaries = []
    if "topic" in experiment.tasks:
        written = accepted(corpus).values_list("pk", "submission__task__article")
        summaries = [pk for pk, article in written if article in drawn]
    seeding = Job.objects.filter(scope=corpus.scope, kind="seed_topics", state__in=Job.ACTIVE).exists()
    inputs = replace(
        sample,
        uploaded=experiment.asks.count(),
        without_reference=[pk for pk in _ids(corpus.articles.filter(reference="")) if pk in drawn],
        summaries=summaries,
        trained=[training.name for training in trainings],
        topic_models=None if seeding else topic_models(corpus),
    )
    record(experiment, inputs)


def topic_models(corpus: Corpus) -> list[tuple[int, str]]:
    """The models that the corpus's summaries were written to, as `ExperimentInputs` holds them."""
    used = corpus.topic_sets.exclude(id_offset=None).exclude(artifact=None).order_by("pk")
    return [(each.id_offset or 0, str(each.artifact_id)) for each in used]


def _ids(rows: QuerySet) -> list[int]:
    return list(rows.order_by("pk").values_list("pk", flat=True))
