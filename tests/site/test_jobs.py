"""The job engine's rules. Real workers and brokers are in tests/system."""

import json
import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from annotate.actions.projects import project_named
from annotate.models import Corpus
from modelsvc import artifacts, jobs, runner
from modelsvc.models import Job, Worker
from tests.lab import PATIENCE


def store(run, name):
    with run.finish():
        project_named().corpora.create(name=name)


def refuse(run, name):
    raise runner.JobError("No such model.")


def crash(run, name):
    with run.finish():
        project_named().corpora.create(name=name)
        raise OSError("Disk full")


@pytest.fixture
def enqueue(settings):
    settings.JOB_KINDS = {name: ("models", f"{__name__}.{name}") for name in ("store", "refuse", "crash")}
    return lambda kind: jobs.enqueue(kind, title=kind, scope="test", name="made")


def age(job):
    Job.objects.filter(pk=job.pk).update(touched_at=timezone.now() - timedelta(hours=1))


def state(job):
    job.refresh_from_db()
    return job.state


def test_a_message_delivered_twice_runs_the_job_once(enqueue):
    job = enqueue("store")
    runner.execute(job.pk)
    runner.execute(job.pk)
    assert (state(job), job.attempt, Corpus.objects.count()) == ("done", 1, 1)


def test_a_stale_attempt_cannot_commit(enqueue):
    job = enqueue("store")
    slow = runner.claim(job.pk)
    age(job)
    jobs.sweep()
    fresh = runner.claim(job.pk)
    with pytest.raises(runner.Superseded):
        store(slow, "slow")
    store(fresh, "fresh")
    assert [corpus.name for corpus in Corpus.objects.all()] == ["fresh"]


def test_a_cancelled_job_stops_at_its_next_report(enqueue):
    job = enqueue("store")
    run = runner.claim(job.pk)
    jobs.cancel(job)
    with pytest.raises(runner.Superseded):
        run.progress(1, 1)
    assert state(job) == "cancelled"


def test_a_crash_stores_nothing_and_is_retried_up_to_a_cap(enqueue):
    job = enqueue("crash")
    for _ in range(jobs.MAX_FAILURES):
        assert state(job) == "queued"
        runner.execute(job.pk)
    assert (state(job), job.error, Corpus.objects.count()) == ("failed", "OSError: Disk full", 0)
    jobs.retry(job)
    assert state(job) == "queued"


def test_a_plain_failure_is_not_retried(enqueue):
    job = enqueue("refuse")
    runner.execute(job.pk)
    assert (state(job), job.error) == ("failed", "No such model.")


def test_a_lost_message_is_sent_again_but_only_to_an_idle_worker(enqueue, settings):
    def messages():
        return len(list((settings.HOME / "queue").glob("*.models.msg")))

    Worker.objects.create(name="one", queue="models", seen_at=timezone.now())
    busy, lost, before = enqueue("store"), enqueue("store"), messages()
    run = runner.claim(busy.pk)
    age(lost)
    jobs.sweep()
    assert messages() == before
    run.end()
    jobs.sweep()
    jobs.sweep()
    assert messages() == before + 1


def test_health_needs_a_live_worker_on_every_queue(client, settings):
    for queue in settings.JOB_QUEUES:
        assert client.get("/healthz").status_code == 503
        Worker.objects.create(name=queue, queue=queue, seen_at=timezone.now())
    assert client.get("/healthz").status_code == 200
    Worker.objects.update(seen_at=timezone.now() - timedelta(hours=1))
    assert client.get("/healthz").status_code == 503


def test_an_artifact_appears_whole_with_its_manifest_or_not_at_all(settings, tmp_path):
    settings.ARTIFACTS_ROOT = tmp_path

    def half(folder):
        (folder / "weights").write_text("abc")
        raise OSError

    with pytest.raises(OSError):
        artifacts.write("model", half)
    assert not list(tmp_path.iterdir())
    artifact = artifacts.write("model", lambda folder: (folder / "weights").write_text("abc"), seed=7)
    manifest = json.loads((artifacts.folder(artifact) / "manifest.json").read_text())
    assert manifest["files"]["weights"].startswith("ba7816bf")
    assert manifest["seed"] == 7 and "gensim" in manifest["versions"]


def test_a_request_does_not_wait_for_a_broker_that_hangs(
    enqueue, monkeypatch, django_capture_on_commit_callbacks
):
    from modelsvc.celery import app

    thawed, sent = threading.Event(), threading.Event()
    monkeypatch.setattr(app, "send_task", lambda *_, **__: thawed.wait() and sent.set())
    with django_capture_on_commit_callbacks(execute=True):
        job = enqueue("store")
    assert state(job) == "queued" and not sent.is_set()
    thawed.set()
    assert sent.wait(PATIENCE)
