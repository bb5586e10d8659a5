"""Finding corpora, and the progress of each through the stages from import to rating."""

from dataclasses import dataclass, replace
from functools import partial

from django.db.models import Func, OuterRef, QuerySet, Subquery
from django.urls import reverse

from annotate.designs import PILOT
from annotate.errors import Refused
from annotate.models import Corpus, Lease, Output, Slot, Study
from annotate.queries import counting
from annotate.queries.summaries import counted, tally, unaudited
from modelsvc.models import Job


@dataclass(frozen=True)
class Stage:
    name: str
    url: str
    count: int
    unit: str
    done: bool
    advice: str


def find_corpus(name: str, project: str = "") -> Corpus | None:
    """Find the corpus that a command names, in any project."""
    found = Corpus.objects.filter(name=name.strip() if name.isprintable() else "").select_related("project")
    matches = [each for each in found if project in ("", each.project.name)]
    if len(matches) > 1:
        names = ", ".join(each.project.name for each in matches)
        raise Refused(f"Several projects have a corpus '{name}'. Choose one with --project: {names}.")
    return matches[0] if matches else None


def corpus_named(name: str, project: str = "") -> Corpus:
    if corpus := find_corpus(name, project):
        return corpus
    names = ", ".join(Corpus.objects.order_by("name").values_list("name", flat=True))
    raise Refused(
        f"There is no corpus named '{name}'. " + (f"Choose from: {names}." if names else "Ingest one first.")
    )


def studies(corpus: Corpus, *, pilots: bool = False) -> QuerySet[Study]:
    found = corpus.studies.select_related("pool").order_by("-pk")
    return found.filter(design_json__key=PILOT.key) if pilots else found.exclude(design_json__key=PILOT.key)


def collecting_stages(corpus: Corpus) -> list[Stage]:
    verdicts = tally(counted(corpus))
    articles = corpus.articles.count()
    topics = corpus.topic_set.topics.filter(kept=True).count() if corpus.topic_set else 0
    topics = topics or corpus.topic_sets.filter(origin="seeded").values("topics").count()
    topics += corpus.aspects.count()
    written, waiting = verdicts.total(), verdicts["review"] + verdicts["pending"]
    releases = corpus.releases.exclude(artifact=None).count()
    unchecked = unaudited(corpus).exists()
    review = "Audit the imported summaries." if unchecked else "Review the summaries."
    stage = partial(_stage, corpus)
    reviewing = stage("Review", "summaries", verdicts["accept"], "accepted", review)
    choosing = stage(
        "Topics", "topics", topics, "in use", "Type your aspects, or fit topics to the articles."
    )
    if corpus.aspects.exists() and not corpus.topic_sets.exists():
        choosing = replace(choosing, url=reverse("aspects", args=[corpus.pk]))
    return [
        stage("Articles", "articles", articles, "imported", "Upload articles."),
        replace(choosing, done=topics > 0 or corpus.campaigns.exists()),
        stage("Write", "campaigns", written, "written", "Open a campaign, and share its link with writers."),
        replace(reviewing, done=written > 0 and not waiting and not unchecked),
        stage("Release", "releases", releases, "made", "Release the dataset."),
    ]


def _stage(corpus: Corpus, name: str, route: str, count: int, unit: str, advice: str) -> Stage:
    """A stage that is done once it has anything to count."""
    return Stage(name, reverse(route, args=[corpus.pk]), count, unit, count > 0, advice)


def stages(corpus: Corpus) -> list[Stage]:
    """All stages as one list, for programs written against release 0.1. The site uses `queries.doors`."""
    outputs = Output.objects.filter(system__corpus=corpus).count()
    rated = Lease.objects.filter(slot__pool__study__in=studies(corpus), state=Lease.State.DONE).count()
    stage = partial(_stage, corpus)
    return [
        *collecting_stages(corpus),
        stage("Generate", "systems", outputs, "outputs", "Generate summaries, or upload a model's outputs."),
        stage("Rate", "studies", rated, "screens rated", "Open a study, and invite experts to rate."),
    ]


def next_stage(loop: list[Stage]) -> Stage | None:
    return next((stage for stage in loop if not stage.done), None)


def with_progress(owners: QuerySet) -> QuerySet:
    """Campaigns or studies, each with the answers `wanted` and those `done`."""

    def count(rows: QuerySet) -> Subquery:
        return Subquery(rows.annotate(total=Func("pk", function="COUNT")).values("total"))

    done = Lease.objects.filter(slot__pool=OuterRef("pool"), state=Lease.State.DONE)
    wanted = Slot.objects.filter(pool=OuterRef("pool"), unit__withdrawn=False)
    return owners.select_related("pool").annotate(
        done=count(done.exclude(counting.barred())), wanted=count(wanted)
    )


def recent_jobs(corpus: Corpus) -> list[Job]:
    """Jobs under way, and the newest if it stopped short. The overview lists the older ones."""
    jobs = Job.objects.filter(scope=corpus.scope).order_by("pk")
    newest = jobs.last()
    stopped = [newest] if newest and newest.state == Job.State.FAILED else []
    return [*jobs.filter(state__in=Job.ACTIVE), *stopped]


def job_history(corpus: Corpus) -> QuerySet[Job]:
    return Job.objects.filter(scope=corpus.scope).exclude(state__in=Job.ACTIVE).order_by("-pk")[:20]


def stuck_checks(corpus: Corpus) -> QuerySet[Job]:
    """The checking jobs that have failed. Their summaries stay pending."""
    return Job.objects.filter(scope=corpus.checks_scope, state=Job.State.FAILED)
