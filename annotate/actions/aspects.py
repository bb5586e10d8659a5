"""Adding a corpus's aspects, and storing how closely its articles come to them."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from annotate.actions import work
from annotate.actions.projects import log
from annotate.designs.own_requests import MAX_ASPECTS
from annotate.errors import Refused
from annotate.models import Aspect, AspectMatch, Corpus, PassageVectors
from annotate.queries import installation
from ctrlsum.topics.coverage import usual_bar
from modelsvc import jobs
from modelsvc.models import Job


@transaction.atomic
def add(corpus: Corpus, phrases: Sequence[str], user: User | None) -> None:
    """Those that the corpus already has, in any letter case, stay as they are."""
    installation.require(installation.TOPICS)
    Corpus.objects.select_for_update(no_key=True).get(pk=corpus.pk)
    known = {phrase.casefold() for phrase in corpus.aspects.values_list("phrase", flat=True)}
    new = [phrase for phrase in phrases if phrase.casefold() not in known]
    if len(known) + len(new) > MAX_ASPECTS:
        raise Refused(f"A corpus can have {MAX_ASPECTS} aspects. Remove some first.")
    if new:
        Aspect.objects.bulk_create(Aspect(corpus=corpus, phrase=phrase) for phrase in new)
        log(corpus.project_id, user, "added aspects", f"{corpus.name}: {'; '.join(new)}")
    start_matching(corpus)


@transaction.atomic
def remove(aspect: Aspect, user: User | None) -> None:
    """Campaigns keep the requests that they were made with."""
    log(aspect.corpus.project_id, user, "removed an aspect", f"{aspect.corpus.name}: {aspect.phrase}")
    aspect.delete()


def set_bar(aspect: Aspect, bar: float) -> None:
    aspect.bar = bar
    Aspect.objects.filter(pk=aspect.pk).update(bar=bar)


def start_matching(corpus: Corpus) -> None:
    waiting = Job.objects.filter(kind="match_aspects", scope=corpus.scope, state=Job.State.QUEUED)
    if corpus.aspects.exists() and not waiting.exists() and not installation.missing(installation.TOPICS):
        title = "Find the articles that cover each aspect"
        jobs.enqueue("match_aspects", title=title, scope=corpus.scope, corpus_id=corpus.pk)


def store_matches(vectors: Sequence[PassageVectors], matches: Sequence[AspectMatch]) -> None:
    """Call it inside a job's `step`. The matches of an aspect that was removed meanwhile are left out."""
    PassageVectors.objects.filter(article__in=[each.article_id for each in vectors]).delete()
    PassageVectors.objects.bulk_create(vectors)
    remaining = Aspect.objects.filter(pk__in={match.aspect_id for match in matches})
    ids = set(remaining.select_for_update(no_key=True).values_list("pk", flat=True))
    AspectMatch.objects.bulk_create(
        [match for match in matches if match.aspect_id in ids],
        work.BATCH,
        update_conflicts=True,
        unique_fields=["aspect", "article"],
        update_fields=["score", "start", "end"],
    )


def give_usual_bars(aspects: Sequence[Aspect]) -> None:
    """A bar that an aspect already has is kept. Call it inside a job's `finish`."""
    for aspect in aspects:
        best = aspect.matches.aggregate(best=Max("score", default=0.0))["best"]
        Aspect.objects.filter(pk=aspect.pk, bar=None).update(bar=usual_bar(best))
