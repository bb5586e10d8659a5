"""Which releases, models and backups hold a participant's work."""

from dataclasses import dataclass

from django.db.models import F, Q

from annotate.models import Backup, Corpus, Erasure, Participant, Rating, Release, Summary, Training
from annotate.models.inputs import ReleaseInputs
from annotate.queries.datasets import has_data
from annotate.queries.inputs import recorded
from modelsvc.models import Job


def releases_holding(participant: Participant) -> dict[Release, bool]:
    """Each release with some of their work, and whether a model could have learnt from their text in it.

    A withdrawn release is among them, because the models that were trained on it remain.
    """
    written = Summary.objects.filter(submission__lease__enrolment__participant=participant)
    summaries = set(written.values_list("pk", flat=True))
    learnable = set(written.exclude(submission__task__article__split="test").values_list("pk", flat=True))
    # A rating of a writer's summary is exported with that summary's text.
    concerned = Q(lease__enrolment__participant=participant) | Q(candidate__summary__in=written)
    ratings = set(Rating.objects.filter(concerned).values_list("pk", flat=True))
    found = {}
    for enrolment in participant.enrolments.all():
        for release in enrolment.pool.owner.corpus.releases.filter(created_at__gt=enrolment.created_at):
            inputs = recorded(release, ReleaseInputs)
            if inputs is None:  # Release 0.1 kept no list, so it may hold anything that is older.
                found[release] = bool(learnable)
            elif summaries.intersection(inputs.summaries) or ratings.intersection(inputs.ratings):
                found[release] = bool(learnable.intersection(inputs.summaries))
    return found


@dataclass(frozen=True)
class Remains:
    """What still holds an erased participant's work."""

    releases: list[Release]
    models: list[Training]
    backups: list[Backup]
    # For each corpus of those releases, its first release since the erasure, if it has one.
    successors: dict[Corpus, Release | None]

    def __bool__(self) -> bool:
        return bool(self.releases or self.models or self.backups)


def holding_erased_work(corpus: Corpus) -> set[int]:
    """The ids of its releases whose files hold the work of someone who has since been erased."""
    links = Erasure.releases.through.objects.filter(
        release__corpus=corpus, release__artifact__created_at__lt=F("erasure__created_at")
    )
    return set(links.values_list("release", flat=True))


def remains_of(erasure: Erasure) -> Remains:
    standing = Q(artifact__isnull=False) | Q(job__state__in=Job.ACTIVE)
    # A release that is written after the erasure leaves their work out.
    releases = list(erasure.releases.filter(artifact__created_at__lt=erasure.created_at).order_by("pk"))
    trainings = Training.objects.filter(
        release__in=erasure.trainable.all(), created_at__lt=erasure.created_at
    )
    models = [each for each in trainings.order_by("pk") if each.recipe["method"] != "highlights"]
    backups = Backup.objects.filter(created_at__range=(erasure.joined_at, erasure.created_at)).order_by("pk")
    successors = {}
    for corpus in Corpus.objects.filter(releases__in=erasure.releases.all()).distinct().order_by("pk"):
        later = corpus.releases.filter(standing, created_at__gt=erasure.created_at).order_by("pk").first()
        if later or has_data(corpus):
            successors[corpus] = later
    return Remains(releases, models, list(backups), successors)
