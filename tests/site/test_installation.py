"""What the site does when it lacks the model libraries, as the light install does."""

import pytest
from django.urls import reverse
from django.utils import timezone

from annotate.actions.imports import ingest
from annotate.models import Aspect, Event, Release
from annotate.queries import installation
from ctrlsum.installation import advice
from ctrlsum.machine import NO_MODELS
from modelsvc.models import Job, Worker
from tests import build, samples


@pytest.fixture
def light(monkeypatch):
    monkeypatch.setattr(installation, "has_models", lambda: False)
    monkeypatch.setattr(installation, "find_spec", lambda name: None)


@pytest.mark.parametrize(
    ("route", "fields", "extra"),
    [
        ("topics", {"counts": "5"}, "models"),
        ("aspects", {"aspects": "floods"}, "models"),
        ("campaigns", {"source": "none"}, "models"),
        ("trainings", {"name": "mine"}, "models"),
        ("releases", {"creator": "A lab"}, "parquet"),
    ],
)
def test_a_job_that_could_only_fail_is_not_started(researcher, tmp_path, light, route, fields, extra):
    address = reverse(route, args=[build.study(tmp_path).corpus_id])
    before = Job.objects.count(), Event.objects.count()
    assert researcher.get(address).text.count(f"sumlab-light[{extra}]") == 1
    assert f"sumlab-light[{extra}]" in researcher.post(address, fields, follow=True).text
    assert (Job.objects.count(), Event.objects.count()) == before
    assert not Aspect.objects.exists() and not Release.objects.exists()


@pytest.mark.parametrize(
    ("fields", "starts"),
    [
        ({}, True),
        ({"systems": ["lexrank"], "tasks": ["length"]}, True),
        ({"systems": ["lead-3", "default"]}, False),
        ({"others": "google-t5/t5-small"}, False),
        ({"others": "instruct"}, False),
        ({"tasks": ["entity"]}, False),
        ({"faithfulness": True}, False),
    ],
)
def test_an_experiment_starts_only_if_it_needs_no_model(researcher, tmp_path, light, fields, starts):
    corpus = ingest(samples.articles_file(tmp_path), "news").corpus
    page = researcher.post(reverse("systems", args=[corpus.pk]), {"articles": 2} | fields, follow=True)
    assert (corpus.experiments.exists(), "sumlab-light[models]" in page.text) == (starts, not starts)


def test_no_install_is_advised_that_this_python_has_no_wheels_for(monkeypatch):
    monkeypatch.setattr("ctrlsum.installation.NEWEST_PYTHON_FOR_MODELS", (3, 10))
    assert advice("models").endswith("install the full sumlab under Python 3.10.")
    assert "sumlab-light[parquet]" in advice("parquet")


def test_a_full_worker_helps_only_with_its_own_queue(light):
    for queue, devices in (("models", "CPU, 8 cores."), ("training", NO_MODELS), ("crowd", "Any.")):
        Worker.objects.create(name=queue, queue=queue, devices=devices, seen_at=timezone.now())
    needs = installation.TOPICS, installation.RELEASES, installation.TRAINING, installation.CHECKS
    assert [bool(installation.missing(need)) for need in needs] == [False, False, True, True]


def test_articles_are_imported_into_a_corpus_whose_aspects_cannot_be_matched(tmp_path, light):
    corpus = ingest(samples.articles_file(tmp_path, 1), "news").corpus
    corpus.aspects.create(phrase="floods")
    assert ingest(samples.articles_file(tmp_path, 2), "news").added["articles"] == 1
    assert not Job.objects.filter(kind="match_aspects").exists()
