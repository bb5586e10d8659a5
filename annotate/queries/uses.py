"""What uses a corpus, system, model, experiment, study or campaign, and so keeps it from deletion."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from annotate.models import (
    Campaign,
    Corpus,
    Experiment,
    Lease,
    Output,
    Pool,
    Release,
    Study,
    Summary,
    System,
    Task,
    TopicSet,
    Training,
    Visit,
)
from annotate.models.inputs import ExperimentInputs
from annotate.queries.campaigns import topic_set_of
from annotate.queries.inputs import recorded
from annotate.queries.leakage import trainings_named
from ctrlsum.stats.wording import count
from modelsvc.models import Job

Deletable = Corpus | System | Training | TopicSet | Experiment | Study | Campaign
NOUNS = {
    Corpus: "corpus",
    System: "system",
    Training: "model",
    TopicSet: "topic model",
    Experiment: "experiment",
    Study: "study",
    Campaign: "campaign",
}


@dataclass(frozen=True)
class Use:
    # Such as "the study “Trial”".
    name: str
    url: str = ""


def title_of(row: Deletable) -> str:
    """Such as "the system “alpha”"."""
    if isinstance(row, TopicSet):
        return f"the model of {count(row.topics.count(), 'topic')}"
    return f"the {NOUNS[type(row)]} “{row.name}”"


def uses_of(row: Deletable) -> list[Use]:
    match row:
        case Corpus():
            return _of_corpus(row)
        case System():
            return _named(studies_of(row)) + experiments_of(row)
        case Training():
            return _of_training(row)
        case TopicSet():
            return _of_topic_set(row)
        case Experiment():
            return _of_experiment(row)
        case _:
            return _of_work(row)


def in_words(uses: list[Use]) -> str:
    more = f"; and {len(uses) - 10:,} more" if len(uses) > 10 else ""
    return "; ".join(use.name for use in uses[:10]) + more


def studies_of(system: System) -> list[Study]:
    """Those that have copied its outputs. An imported study brought its own, whatever they are called."""
    studies = system.corpus.studies.select_related("pool").order_by("pk")
    return [study for study in studies if not study.is_imported and set(study.systems) & set(system.names)]


def experiments_of(system: System) -> list[Use]:
    """One that has not finished may be writing to any generated system, and has no result to say which."""
    experiments = system.corpus.experiments.defer("articles").order_by("pk")
    condition = Q(results__system=system)
    if system.signature:
        condition |= Q(job__state__in=Job.ACTIVE)
    return _named(experiments.filter(condition).distinct())


def _named(rows: Iterable[Deletable]) -> list[Use]:
    return [Use(title_of(row), row.get_absolute_url()) for row in rows]


def _jobs(jobs: QuerySet[Job]) -> list[Use]:
    active = jobs.filter(state__in=Job.ACTIVE).order_by("pk")
    return [Use(f"the unfinished job “{title}”") for title in active.values_list("title", flat=True)]


def _releases(releases: QuerySet[Release]) -> list[Use]:
    """A release that has been withdrawn no longer uses anything."""
    standing = releases.filter(Q(artifact__isnull=False) | Q(job__state__in=Job.ACTIVE))
    return [Use(f"release {each.version}", each.get_absolute_url()) for each in standing.order_by("version")]


def _of_corpus(corpus: Corpus) -> list[Use]:
    holders = [
        *corpus.campaigns.all(),
        *corpus.studies.all(),
        *corpus.experiments.all(),
        *corpus.trainings.all(),
    ]
    importing = corpus.project.imports.filter(corpus_name=corpus.name).values("job")
    jobs = Job.objects.filter(Q(scope__in=[corpus.scope, corpus.checks_scope]) | Q(pk__in=importing))
    return _named(holders) + _releases(corpus.releases.all()) + _jobs(jobs)  # type: ignore[arg-type]


def _of_training(training: Training) -> list[Use]:
    """Any corpus of the project can use a model, by its name or by its folder."""
    experiments = Experiment.objects.filter(corpus__project=training.project_id).defer("articles")
    waiting = set(training.experiments.values_list("pk", flat=True))
    users: list[Deletable] = [
        experiment
        for experiment in experiments.order_by("pk")
        if experiment.pk in waiting
        or training in trainings_named(training.project_id, experiment.systems).values()
    ]
    if training.artifact_id:
        others = Training.objects.filter(project=training.project_id).defer("curve", "progress")
        users += [other for other in others if str(training.artifact_id) in str(other.recipe)]
    return _named(users) + _jobs(Job.objects.filter(pk=training.job_id or 0))


def _of_topic_set(topic_set: TopicSet) -> list[Use]:
    corpus = topic_set.corpus
    uses = _named(each for each in corpus.campaigns.order_by("pk") if topic_set_of(each) == topic_set)
    for experiment in corpus.experiments.order_by("pk"):
        if _scores_with(experiment, topic_set):
            uses += _named([experiment])
    if topic_set.origin == TopicSet.Origin.SEEDED:
        if imported := Task.objects.filter(article__corpus=corpus, campaign=None).count():
            uses.append(Use(f"the topics of {count(imported, 'imported row')}"))
        uses += _jobs(Job.objects.filter(scope=corpus.scope, kind="seed_topics"))
    return uses


def _scores_with(experiment: Experiment, topic_set: TopicSet) -> bool:
    if "topic" not in experiment.tasks and not experiment.asks.filter(control="topic").exists():
        return False
    inputs = recorded(experiment, ExperimentInputs)
    if inputs is None or inputs.topic_models is None:
        return topic_set.id_offset is not None
    return any(artifact == str(topic_set.artifact_id) for _, artifact in inputs.topic_models)


def _of_experiment(experiment: Experiment) -> list[Use]:
    """A study's methods text says which experiment its summaries came from."""
    systems = System.objects.filter(pk__in=experiment.results.values("system"))
    studies = dict.fromkeys(study for system in systems for study in studies_of(system))
    return _named(studies) + _jobs(Job.objects.filter(pk=experiment.job_id or 0))


def _of_work(owner: Campaign | Study) -> list[Use]:
    """Work that people did here is never deleted this way. Imported ratings are still in their file."""
    pool, uses = owner.pool, []
    if pool.state == Pool.State.OPEN:
        uses.append(Use("its links, since it is open"))
    if getattr(owner, "provenance", ""):
        uses += _releases(owner.corpus.releases.filter(created_at__gte=owner.created_at))
    elif people := Lease.objects.filter(enrolment__pool=pool).values("enrolment").distinct().count():
        uses.append(Use(f"the work of {count(people, 'participant')}"))
    if visits := Visit.objects.filter(recruitment__pool=pool).count():
        uses.append(Use(f"the pay records of {count(visits, 'participant')}"))
    return uses + _jobs(Job.objects.filter(scope=f"pool:{pool.pk}"))


def what_goes(row: Deletable) -> str:
    """What a deletion takes with it, for the page that asks for a confirmation."""
    match row:
        case Corpus():
            held = {
                "Articles": row.articles.count(),
                "summaries": Summary.objects.filter(submission__corpus=row).count(),
                "systems’ outputs": Output.objects.filter(system__corpus=row).count(),
                "topic models": row.topic_sets.count(),
            }
            counts = ", ".join(f"{name} {number:,}" for name, number in held.items())
            return f"All that it holds goes with it. {counts}."
        case System():
            return f"It goes with its {count(row.outputs.count(), 'output')}. The articles stay."
        case Training():
            return "Its weights and checkpoints are removed from the disk. Outputs that it has written stay."
        case TopicSet():
            selected = " The next campaign then needs a new selection." if row.corpus.topic_set == row else ""
            return f"Its files go, and so does your wording of its topics.{selected}"
        case Experiment():
            return "Its requests and scores go. Its systems’ outputs stay."
        case Study() if row.provenance:
            return "Its items and all its ratings go. The articles stay."
        case Study() if row.judges.exists():
            return "Its design and its judges’ answers go, and its links stop working. The articles stay."
        case _:
            return "Its design goes, and its links stop working. The articles stay."
