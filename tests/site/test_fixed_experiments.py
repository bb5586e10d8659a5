"""Experiments and trainings use what they were given, and their studies hold their own outputs."""

import html

import pytest
from django.urls import reverse

from annotate.actions import review
from annotate.actions.erasure import erase
from annotate.actions.experiments import ExperimentPlan, start_experiment, study_from
from annotate.actions.grids import Grid, start_grid
from annotate.actions.imports import ingest
from annotate.actions.outputs import import_outputs
from annotate.actions.releases import start_release
from annotate.actions.training import discard, start_training
from annotate.errors import Refused
from annotate.handlers.training import _examples
from annotate.models import Ask, Experiment, Inputs, Result, Study, Summary, Training
from ctrlsum.systems.extractive import LexRank
from ctrlsum.training import Recipe
from modelsvc import jobs, runner
from modelsvc.models import Artifact, Job
from tests import build, samples

FIRST = samples.ARTICLES[0]


def articles(tmp_path, name, splits, start=0):
    rows = [
        [each["id"], each["text"], each["reference"], split]
        for each, split in zip(samples.ARTICLES[start:], splits, strict=False)
    ]
    path = samples.write_csv(tmp_path / "articles.csv", [["id", "article", "reference", "split"], *rows])
    return ingest(path, name).corpus


@pytest.fixture
def corpus(tmp_path):
    return articles(tmp_path, "news", ["train", "train", "validation", "test", "test"])


def requests(tmp_path, *rows):
    return samples.write_csv(tmp_path / "requests.csv", [["id", "control", "value", "group"], *rows])


def run(corpus, *arguments, file=None, **options):
    experiment = start_experiment(corpus, ExperimentPlan(*arguments, **options), file)
    build.run_jobs("experiment")
    return experiment


def caption(researcher, experiment, task):
    return researcher.get(f"{experiment.get_absolute_url()}figures.tex?task={task}").text


def test_a_study_holds_only_the_requests_of_its_own_experiment(corpus, tmp_path):
    asked = [[FIRST["id"], "entity", name, "first"] for name in ("Ann", "Bo")]
    run(corpus, ["lead-3", "lexrank"], [], file=requests(tmp_path, *asked))
    asked = [[FIRST["id"], "entity", name, "second"] for name in ("Bo", "Cy")]
    second = run(corpus, ["lead-3", "lexrank"], [], file=requests(tmp_path, *asked))
    items = study_from(second, "entity").items.values_list("value", "group")
    assert sorted(items) == [("Bo", "second"), ("Cy", "second")]


@pytest.mark.parametrize(
    ("system", "tasks", "expected"),
    [
        ("lead-3", ["length"], ["lead-3 (length control)"]),
        ("lead-3", ["length", "none"], ["lead-3 (length control)"]),
        ("lexrank", ["length"], ["lexrank (length control)", "Lead-3"]),
        ("lexrank", ["length", "none"], ["lexrank (length control)", "lexrank (no control)"]),
    ],
)
def test_a_lone_system_gets_a_baseline_unless_it_is_the_baseline(corpus, system, tasks, expected):
    assert study_from(run(corpus, [system], tasks, articles=2), "length").systems == expected


def test_having_the_outputs_rated_again_leads_to_the_study_that_exists(corpus, researcher):
    url = run(corpus, ["lead-3", "lexrank"], ["length", "oracle keywords"], articles=2).get_absolute_url()
    first = researcher.post(url, {"task": "length"}).url
    assert researcher.post(url, {"task": "length"}).url == first and first in researcher.get(url).text
    Inputs.objects.exclude(study=None).delete()  # As release 0.1 stored it.
    assert researcher.post(url, {"task": "length"}).url == first
    researcher.post(url, {"task": "oracle keywords"})
    assert Study.objects.count() == 2
    sheet = researcher.get(reverse("datasheet", args=[Study.objects.last().pk])).text
    assert "lexrank (oracle keywords) took its request from the reference summary." in sheet
    assert "The experiment drew 2 at random (seed 0) from the" in sheet


def test_a_topic_experiment_uses_the_summaries_and_topic_model_that_it_was_given(tmp_path, user):
    corpus = ingest(samples.write_csv(tmp_path / "in.csv", samples.newts_rows(3)), "news").corpus
    build.run_jobs("seed_topics")
    earlier = run(corpus, ["lead-3"], ["topic"])
    experiment = start_experiment(corpus, ExperimentPlan(["lead-3"], ["topic", "none"]))
    review.decide(Summary.objects.first(), user, False)
    ingest(samples.articles_file(tmp_path), "news")
    build.run_jobs("seed_topics")
    build.run_jobs("experiment")
    assert experiment.asks.filter(control="topic").count() == 6
    assert [ask.references for ask in experiment.asks.filter(control="none")] == [[]] * 3
    assert experiment.results.get(task="topic").figures == earlier.results.get().figures


def test_an_erased_writers_text_is_not_copied_from_a_release_into_new_work(tmp_path, user):
    campaign = build.campaign(tmp_path, articles=3)
    gone = build.written(campaign, texts=["Secret one.", "Secret two."])
    build.written(campaign)
    trained = build.written(campaign)
    campaign.corpus.articles.update(split="test")
    campaign.corpus.articles.filter(pk=trained.task.article_id).update(split="train")
    release = start_release(campaign.corpus)
    build.run_jobs("release")
    release.refresh_from_db()
    start_grid(release, Grid([]))
    erase(gone.lease.enrolment.participant, user)
    build.run_jobs("seed_topics", "experiment")
    assert sorted(ask.references[0] for ask in Ask.objects.all()) == sorted(samples.GOOD)


def test_a_table_says_when_an_erasure_left_its_systems_with_different_references(tmp_path, user, researcher):
    campaign = build.campaign(tmp_path, articles=2)
    gone = build.written(campaign, texts=["Secret one.", "Secret two."]).lease.enrolment.participant
    build.written(campaign)
    experiment = run(campaign.corpus, ["lead-3", "lexrank"], ["topic"])
    assert "erased" not in caption(researcher, experiment, "topic")
    experiment.results.filter(name="lexrank").delete()
    Job.objects.filter(pk=experiment.job_id).update(state=Job.State.QUEUED)
    erase(gone, user)
    build.run_jobs("experiment")
    assert "later systems had fewer references" in caption(researcher, experiment, "topic")


def test_a_training_learns_from_the_articles_that_were_there_when_it_was_asked_for(corpus, tmp_path):
    training = start_training(corpus, "mine", Recipe())
    articles(tmp_path, "news", ["train"] * 3, start=5)
    assert [example.held_out for example in _examples(training)] == [False, False, True]


@pytest.mark.parametrize("name", ["mine", " mine ,long=truncate"])
def test_a_model_cannot_be_run_on_its_training_split(corpus, name):
    start_training(corpus, "mine", Recipe())
    with pytest.raises(Refused, match="choose its test or validation"):
        start_experiment(corpus, ExperimentPlan([name], ["none"], split="train"))


def test_a_model_named_by_its_folder_is_still_known(corpus):
    artifact = Artifact.objects.create(kind="summarizer", manifest={})
    Training.objects.filter(pk=start_training(corpus, "mine", Recipe()).pk).update(artifact=artifact)
    with pytest.raises(Refused, match="“mine” was trained on this corpus"):
        start_experiment(corpus, ExperimentPlan([f"ctrlsum:/data/artifacts/{artifact.pk}"], ["none"]))


def test_uploaded_requests_cannot_be_on_training_articles_or_their_copies(corpus, tmp_path):
    start_training(corpus, "mine", Recipe())
    held_out = [samples.ARTICLES[3]["id"], "none", "", ""]
    with pytest.raises(Refused, match="row 3: “mine” was trained on this article"):
        start_experiment(
            corpus, ExperimentPlan(["mine"], []), requests(tmp_path, held_out, [FIRST["id"], *held_out[1:]])
        )
    copy = samples.write_csv(tmp_path / "copy.csv", [["article", "control"], [FIRST["text"].upper(), "none"]])
    with pytest.raises(Refused, match="row 2: “mine” was trained on this article"):
        start_experiment(corpus, ExperimentPlan(["mine"], []), copy)
    assert not Experiment.objects.exists() and corpus.articles.count() == 5
    assert (
        start_experiment(corpus, ExperimentPlan(["mine"], []), requests(tmp_path, held_out)).asks.count() == 1
    )


def test_articles_that_a_model_learnt_in_another_corpus_are_left_out(corpus, tmp_path):
    start_training(corpus, "mine", Recipe())
    other = articles(tmp_path, "other", ["test"] * 2)
    with pytest.raises(Refused, match="“mine” was trained on these articles, in another corpus"):
        start_experiment(other, ExperimentPlan(["mine"], ["none"], split="test"))
    articles(tmp_path, "other", ["test"], start=7)
    experiment = start_experiment(other, ExperimentPlan(["mine"], ["none"], split="test"))
    assert experiment.articles == [other.articles.get(key=samples.ARTICLES[7]["id"]).pk]


def test_a_stored_table_of_a_model_on_its_training_split_is_marked(corpus, researcher):
    experiment = run(corpus, ["lead-3", "lexrank"], ["none"])
    assert "5 requests on 5 articles. The experiment took every eligible" in caption(
        researcher, experiment, "none"
    )
    start_training(corpus, "mine", Recipe())
    # As release 0.1 stored it.
    Result.objects.filter(name="lexrank").update(name="mine")
    Experiment.objects.update(systems=["lead-3", "mine"])
    Inputs.objects.all().delete()
    text = caption(researcher, experiment, "none")
    # A name may be broken over two lines of its cell.
    assert "mine (tested on its training split)" in text.replace(r"\\", " ")
    assert "holds 2 of these articles" in text
    assert "eligible" not in text
    sheet = researcher.get(reverse("datasheet", args=[study_from(experiment, "none").pk])).text
    assert "For 2 items, the article is in the training data of lexrank (no control)." in sheet


def test_an_experiment_waits_for_its_model_and_says_if_that_was_discarded(corpus, researcher):
    training = start_training(corpus, "mine", Recipe())
    experiment = start_experiment(corpus, ExperimentPlan(["mine,beams=2", "lead-3"], ["none"], split="test"))
    assert not experiment.job
    jobs.cancel(training.job)
    with pytest.raises(Refused, match="has stopped short"):
        start_experiment(corpus, ExperimentPlan(["mine"], ["none"], split="test"))
    discard(Training.objects.get())
    build.run_jobs("experiment")
    assert "Its training was discarded." in researcher.get(experiment.get_absolute_url()).text
    assert "There is no result for mine,beams=2." in caption(researcher, experiment, "none")


def test_a_mistyped_model_is_named_and_stops_no_other_system(corpus, researcher, tmp_path):
    missing = str(tmp_path / "no-such-model")
    experiment = start_experiment(
        corpus, ExperimentPlan(["lead-3", missing, "lexrank"], ["none"], articles=2)
    )
    runner.execute(experiment.job_id)
    experiment = Experiment.objects.get()
    assert [result.name for result in experiment.results.all()] == ["lead-3", "lexrank"]
    assert experiment.job.state == "failed" and list(experiment.failures) == [missing]
    page = html.unescape(researcher.get(experiment.get_absolute_url()).text)
    assert f"<strong>{missing}</strong><br>Cannot use “{missing}”" in page
    text = caption(researcher, experiment, "none")
    assert "There is no result for" in text and "drew 2 at random (seed 0) from the 5 eligible" in text


def test_a_system_that_crashes_is_tried_again_after_the_others(corpus, monkeypatch):
    def crash(self, requests):
        raise MemoryError("out of memory")

    experiment = start_experiment(corpus, ExperimentPlan(["lexrank", "lead-3"], ["none"], articles=2))
    with monkeypatch.context() as patch:
        patch.setattr(LexRank, "summarize", crash)
        runner.execute(experiment.job_id)
    assert Experiment.objects.get().failures == {"lexrank": "MemoryError: out of memory"}
    assert experiment.results.get().name == "lead-3"
    build.run_jobs("experiment")
    assert experiment.results.count() == 2 and not Experiment.objects.get().failures


def test_uploaded_text_cannot_pass_for_a_generated_systems_output(corpus, tmp_path):
    run(corpus, ["lead-3"], ["none"], split="test")
    rows = [["id", "system", "summary"], [FIRST["id"], "lead-3 (no control)", "Much better."]]
    with pytest.raises(Refused, match=r"row 2: .* generated here"):
        import_outputs(samples.write_csv(tmp_path / "outputs.csv", rows), "news")
