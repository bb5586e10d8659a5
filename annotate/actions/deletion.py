"""Deleting what nothing uses. `queries.uses` says what that is."""

import shutil

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from annotate.actions import work
from annotate.actions.projects import log
from annotate.actions.training import work_folder
from annotate.errors import Refused
from annotate.models import Campaign, Corpus, Experiment, Import, Participant, Study, TopicSet, Training
from annotate.queries.uses import Deletable, in_words, title_of, uses_of
from modelsvc import artifacts
from modelsvc.models import Job


@transaction.atomic
def delete(row: Deletable, user: User | None) -> None:
    """Delete the row with all that belongs to it. Its files go once the transaction has committed."""
    corpus = row if isinstance(row, Corpus) else row.corpus
    # This is the lock that also waits for any transaction that is adding a row to one of these corpora.
    corpora = Corpus.objects.select_for_update().order_by("pk")
    list(
        corpora.filter(project=corpus.project_id)
        if isinstance(row, Training)
        else corpora.filter(pk=corpus.pk)
    )
    if not (found := type(row).objects.filter(pk=row.pk).first()):
        return
    if isinstance(found, Campaign | Study):
        work.lock_pool(found.pool_id)
    title = title_of(found)
    if uses := uses_of(found):
        raise Refused(f"Nothing was deleted, because {title} is in use: {in_words(uses)}.")
    match found:
        case Corpus():
            _delete_corpus(found)
        case Training():
            _delete_training(found)
        case TopicSet():
            _delete_topic_set(found)
        case Experiment():
            found.delete()
            Job.objects.filter(pk=found.job_id or 0).delete()
        case Campaign() | Study():
            _delete_work(found)
        case _:
            found.delete()
    log(
        corpus.project_id, user, "deleted", title if isinstance(row, Corpus) else f"{title}, of {corpus.name}"
    )


def _delete_corpus(corpus: Corpus) -> None:
    imports = Import.objects.filter(corpus=corpus)
    own_jobs = Q(scope__in=[corpus.scope, corpus.checks_scope]) | Q(pk__in=imports.values("job"))
    job_ids = list(Job.objects.filter(own_jobs).values_list("pk", flat=True))
    for topic_set in corpus.topic_sets.all():
        _delete_topic_set(topic_set)
    # Django reads the rows that it deletes, and the articles' texts would not fit in memory.
    corpus.articles.only("pk").delete()
    corpus.delete()
    Job.objects.filter(pk__in=job_ids).delete()


def _delete_training(training: Training) -> None:
    model, folder = training.artifact, work_folder(training)
    training.delete()
    Job.objects.filter(pk=training.job_id or 0).delete()
    if model:
        artifacts.delete(model)
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))


def _delete_topic_set(topic_set: TopicSet) -> None:
    model = topic_set.artifact
    topic_set.delete()
    if model:
        artifacts.delete(model)


def _delete_work(owner: Campaign | Study) -> None:
    pool = owner.pool
    people = list(pool.enrolments.values_list("participant", flat=True))
    own_jobs = Q(scope=f"pool:{pool.pk}") | Q(
        scope=owner.corpus.scope, params__study_id=owner.pk, kind="score_study"
    )
    if isinstance(owner, Campaign):
        own_jobs = Q(scope=f"pool:{pool.pk}") | Q(scope=owner.corpus.scope, params__campaign_id=owner.pk)
    else:
        own_jobs |= Q(kind="judge", params__judge_id__in=list(owner.judges.values_list("pk", flat=True)))
    # A job that is running stops at its next step, because its row has gone.
    Job.objects.filter(own_jobs).delete()
    pool.delete()
    Participant.objects.filter(pk__in=people, enrolments=None, banned=False).delete()
