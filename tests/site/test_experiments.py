"""Experiments, the playground and the training pages. The browser tests run them with neural models."""

import pytest
from django.urls import reverse

from annotate.actions.experiments import ExperimentPlan, start_experiment
from annotate.actions.imports import ingest
from annotate.actions.training import start_training
from annotate.errors import Refused
from annotate.handlers.training import POINTS, Recorder
from annotate.models import Experiment, Output, Study, Training
from ctrlsum.systems.extractive import Lead
from ctrlsum.training import Progress, Recipe
from modelsvc import jobs, runner
from modelsvc.models import Job
from tests import build, samples


@pytest.fixture
def corpus(tmp_path):
    return ingest(samples.articles_file(tmp_path), "news").corpus


def start(researcher, corpus, **data):
    form = {"form": "ExperimentForm", "systems": ["lead-3", "lexrank"], "articles": 3, "seed": 0}
    return researcher.post(reverse("systems", args=[corpus.pk]), form | data)


def test_an_experiment_is_scored_marks_its_oracles_and_goes_to_a_study(researcher, corpus):
    start_experiment(corpus, ExperimentPlan(["lead-3", "lexrank"], ["length"], articles=6, seed=1))
    url = start(researcher, corpus, tasks=["none", "length", "oracle keywords"]).url
    build.run_jobs("experiment")
    experiment = Experiment.objects.last()
    results = {result.task: result for result in experiment.results.filter(name="lead-3")}
    assert results["length"].figures["words"]["n"] == 15 and results["none"].figures["rouge1"]["value"] > 10
    assert [task for task, each in results.items() if each.system.signature.endswith("|oracle")] == [
        "oracle keywords"
    ]
    assert researcher.get(url).text.count("Has seen the reference") == 1
    for extension, mark in {"tex": b"$\\pm$", "csv": b"ROUGE-Lsum", "svg": b"<svg"}.items():
        assert mark in researcher.get(f"{url}figures.{extension}?task=none").content

    researcher.post(url, {"task": "length"})
    study = Study.objects.get()
    assert study.systems == ["lead-3 (length control)", "lexrank (length control)"]
    assert set(study.items.values_list("article", flat=True)) == set(experiment.articles)


def test_a_stopped_experiment_does_only_what_is_left(corpus, monkeypatch):
    experiment, asked, summarize = (
        start_experiment(corpus, ExperimentPlan(["lead-3"], ["length"], 8)),
        [],
        Lead.summarize,
    )

    def cancelling(self, requests):
        asked.extend(requests)
        if len(asked) == 32 and requests:
            jobs.cancel(experiment.job)
        return summarize(self, requests)

    monkeypatch.setattr(Lead, "summarize", cancelling)
    runner.execute(experiment.job_id)
    assert Output.objects.count() == 16 and not experiment.results.exists()
    jobs.retry(experiment.job)
    build.run_jobs("experiment")
    assert (len(asked), Output.objects.count(), experiment.results.get().figures["words"]["n"]) == (
        56,
        40,
        40,
    )


def test_uploaded_questions_are_scored_against_their_answers(researcher, corpus, tmp_path):
    rows = [["id", "control", "value", "answer"], ["flooded-line", "Question", "Until when?", "Friday"]]
    with samples.write_csv(tmp_path / "q.csv", [*rows, ["nothing", *rows[1][1:]]]).open("rb") as file:
        assert "q.csv, row 3: the corpus has no article" in start(researcher, corpus, file=file).text
    with samples.write_csv(tmp_path / "q.csv", rows).open("rb") as file:
        start(researcher, corpus, file=file)
    build.run_jobs("experiment")
    assert 0 < Experiment.objects.get().results.first().figures["answer_f1"]["value"] < 20


def test_a_system_that_cannot_load_fails_the_job_with_its_name(researcher, corpus, tmp_path):
    assert "There is no option" in start(researcher, corpus, tasks=["none"], others="default,beam=9").text
    url = start(researcher, corpus, systems=[], tasks=["none"], others=str(tmp_path)).url
    runner.execute(Experiment.objects.get().job_id)
    assert f"Cannot use “{tmp_path}”" in researcher.get(url).text


def test_a_model_is_not_tested_on_what_it_was_trained_on(corpus):
    start_training(corpus, "mine", Recipe())
    with pytest.raises(Refused, match="choose its test or validation"):
        start_experiment(corpus, ExperimentPlan(["mine,long=truncate"], ["none"]))
    experiment = start_experiment(corpus, ExperimentPlan(["mine"], ["none"], split="test"))
    assert {article.split for article in corpus.articles.filter(pk__in=experiment.articles)} == {"test"}


def test_a_files_own_splits_are_kept(tmp_path):
    rows = [["text", "Split"], ["One.", "DEV"], ["Two.", "test"], ["Three.", "Train"]]
    corpus = ingest(samples.write_csv(tmp_path / "in.csv", rows), "news").corpus
    assert [each.split for each in corpus.articles.order_by("pk")] == ["validation", "test", "train"]
    with pytest.raises(Refused, match="has a reference summary"):
        start_training(corpus, "mine", Recipe())


def test_the_curve_is_bounded_and_goes_back_to_the_checkpoint_on_a_resume(researcher, corpus):
    training = start_training(corpus, "mine", Recipe())
    record = Recorder(runner.claim(training.job_id), training)
    for step in range(1, 1001):
        record(Progress("summarizer", step, 1000, loss=1.0, seconds_left=600.0))
    assert len(Training.objects.get().curve["summarizer"]) == POINTS
    assert "about 10 minutes" in researcher.get(training.get_absolute_url()).text
    record(Progress("summarizer", 500, 1000, begins=True))
    assert Training.objects.get().curve["summarizer"][-1] == [500, 1.0]

    assert researcher.forge(training.get_absolute_url(), {"discard": 1}).status_code == 400
    jobs.cancel(training.job)
    researcher.post(training.get_absolute_url(), {"discard": 1})
    assert not Training.objects.exists()


def test_the_playground_keeps_only_the_last_request_and_shows_text_as_text(researcher, corpus):
    url = reverse("play", args=[corpus.project_id])
    for value in ("Ann", "<b>Bo</b>"):
        data = {"article": "Ann met <b>Bo</b>.", "systems": ["lead-3"], "control": "entity", "value": value}
        assert "hx-get" in researcher.forge(url, data).text
    assert Job.objects.get().params["value"] == "<b>Bo</b>"
    build.run_jobs("play")
    page = researcher.get(url).text
    assert "<mark>&lt;b&gt;Bo&lt;/b&gt;</mark>" in page and "hx-get" not in page
    assert "a length is a bucket" in researcher.forge(url, data | {"control": "length"}).text
