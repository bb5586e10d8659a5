"""Cloning, renaming, archiving and deleting, and rating an imported study's outputs again."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotate.actions import additions, deletion, housekeeping, studies, systems, topics, training
from annotate.actions.evaluating import launch_once
from annotate.actions.experiments import ExperimentPlan, start_experiment
from annotate.actions.imports import ingest
from annotate.actions.launching import Invitation
from annotate.actions.outputs import import_outputs
from annotate.actions.releases import start_release
from annotate.actions.study_imports import import_study
from annotate.designs import PRESETS
from annotate.errors import Refused
from annotate.models import Article, Candidate, Corpus, Event, Participant, Pool, Study, System
from annotate.queries import ratings
from annotate.queries.inputs import draw_of
from annotate.queries.plans import design_file, plan_from_file
from ctrlsum.training import Recipe
from modelsvc import artifacts
from modelsvc.models import Artifact, Job
from tests import build, samples

KEYS = [article["id"] for article in samples.ARTICLES]


def url(name, row):
    return reverse(name, args=[row.pk])


def texts(study, system):
    found = Candidate.objects.filter(item__study=study, system=system)
    return dict(found.values_list("item__article", "text"))


def outputs(system):
    return dict(system.outputs.values_list("article", "text"))


def delete(researcher, route, row):
    return researcher.post(url(route, row), {"confirmed": True}, follow=True)


@pytest.mark.parametrize("noun", ["study", "campaign"])
def test_clone_rename_archive_and_bring_back(researcher, tmp_path, noun):
    owner = getattr(build, noun)(tmp_path)
    address, rows = url(f"manage_{noun}", owner), type(owner).objects
    old_tab = researcher.get(address)
    researcher.post(address, {"form": "RenameForm", "name": "Main"})
    stale = researcher.post(address, {"form": "RenameForm", "name": "Other"}, page=old_tab)
    assert "This is now “Main”" in stale.text
    assert f"already has a {noun}" in researcher.post(address, {"form": "CloneForm", "name": "main"}).text
    researcher.post(address, {"form": "CloneForm"})
    copy = rows.get(name="Main (copy)")
    assert (copy.pool.state, copy.pool.slots.count()) == ("draft", owner.pool.slots.count())
    researcher.post(address, {"archive": ""})
    assert "Archived (1)" in researcher.get(owner.corpus.get_absolute_url()).text
    refused = researcher.forge(url("pool", owner.pool), {"open": ""}, follow=True)
    assert "Bring it back first" in refused.text
    researcher.post(address, {"bring_back": ""})
    assert Pool.objects.values_list("state", "archived").get(pk=owner.pool_id) == ("closed", False)
    logged = list(Event.objects.order_by("pk").values_list("action", flat=True))
    assert logged == [f"renamed a {noun}", f"cloned a {noun}", "closed", "archived", "brought back"]


def test_a_pilot_is_cloned_as_a_pilot(tmp_path):
    campaign = build.campaign(tmp_path)
    build.written(campaign)
    pilot = studies.create_pilot(campaign.corpus, 2, 2, 0)
    copy = housekeeping.clone(pilot, "Again", None)
    assert (copy.name, copy.design, texts(copy, "Writers")) == (
        "Again",
        pilot.design,
        texts(pilot, "Writers"),
    )


def test_an_open_study_keeps_a_renamed_system_and_can_still_grow(researcher, tmp_path):
    study = build.study(tmp_path)
    corpus, draft = study.corpus, housekeeping.clone(study, "Draft", None)
    alpha, beta = corpus.systems.order_by("pk")
    import_outputs(samples.outputs_file(tmp_path, ("alpha", "beta"), 4), "news")
    researcher.post(alpha.get_absolute_url(), {"name": "Ours"})
    study.refresh_from_db()
    draft.refresh_from_db()
    assert (study.systems, draft.systems) == (["alpha", "beta"], ["Ours", "beta"])
    assert texts(draft, "Ours") == texts(study, "alpha")
    assert "calls “alpha” is now" in researcher.get(study.get_absolute_url()).text
    additions.extend(study, additions.More(items=2), None)
    assert texts(study, "alpha") == outputs(alpha)
    assert housekeeping.clone(study, "Clone", None).systems == ["Ours", "beta"]
    assert plan_from_file(corpus, design_file(study)).systems == ["Ours", "beta"]
    # Nothing else may pass for the system that the study rated.
    for name, message in [("Alpha", "no other system"), ("ours", "already has"), ("Lead-3", "built-in")]:
        with pytest.raises(Refused, match=message):
            systems.rename(beta, name, None)
    with pytest.raises(Refused, match="has been renamed 'Ours'"):
        import_outputs(samples.outputs_file(tmp_path, ("alpha",)), "news")
    systems.rename(alpha, "alpha", None)
    assert System.objects.get(pk=alpha.pk).former_names == []


def test_a_study_that_a_command_made_is_no_import(researcher, tmp_path):
    corpus = ingest(samples.articles_file(tmp_path), "news").corpus
    import_outputs(samples.outputs_file(tmp_path, ("alpha", "beta")), "news")
    plan = studies.StudyPlan("Typed", PRESETS["factual"], ["alpha", "beta"])
    study = launch_once(corpus, plan, Invitation(["Ann"]), is_open=True).study
    page = researcher.get(corpus.systems.get(name="alpha").get_absolute_url())
    assert "Its outputs are in use: the study “Typed”" in page.text
    researcher.post(reverse("manage_study", args=[study.pk]), {"form": "CloneForm"})
    assert corpus.studies.count() == 2


def test_a_renamed_generated_system_keeps_its_results_and_its_signature(tmp_path):
    corpus = ingest(samples.articles_file(tmp_path, 4), "news").corpus
    first = start_experiment(corpus, ExperimentPlan(["lead-3"], ["none"], 2))
    build.run_jobs("experiment")
    system = corpus.systems.get()
    plan = studies.StudyPlan("Trial", PRESETS["quality"], [system.name, "Reference"])
    study = build.opened(studies.create_study(corpus, plan))
    systems.rename(system, "Baseline", None)
    start_experiment(corpus, ExperimentPlan(["lead-3"], ["none"], 4))
    build.run_jobs("experiment")
    additions.extend(study, additions.More(items=2), None)
    assert corpus.systems.get() == first.results.get().system and study.items.count() == 4
    assert draw_of(study).signatures == {system.name: system.signature}


def new_outputs(*rows, header="id,control,value,summary"):
    return {"file": SimpleUploadedFile("new.csv", "\n".join([header, *rows]).encode())}


def test_outputs_are_replaced_before_use_and_drafts_follow(researcher, tmp_path):
    corpus = ingest(samples.articles_file(tmp_path), "news").corpus
    import_outputs(samples.outputs_file(tmp_path, ("alpha", "beta")), "news")
    alpha = corpus.systems.get(name="alpha")
    draft = studies.create_study(corpus, studies.StudyPlan("Draft", PRESETS["quality"], ["alpha", "beta"]))
    address, before = alpha.get_absolute_url(), outputs(alpha)
    for file, message in [
        (new_outputs(f"{KEYS[0]},none,,Good.", "nowhere,none,,Bad."), "no article &#x27;nowhere"),
        (new_outputs(f"{KEYS[9]},none,,Alone."), "could not be drawn again"),
        (new_outputs(f"{KEYS[0]},beta,Theirs.", header="id,system,summary"), "another system"),
    ]:
        assert message in researcher.post(address, file).text
        assert outputs(alpha) == before == texts(draft, "alpha")
    page = researcher.post(address, new_outputs(f"{KEYS[0]},none,,Better."), follow=True)
    assert "1 output, in place of 4" in page.text
    assert list(outputs(alpha).values()) == list(texts(draft, "alpha").values()) == ["Better."]
    build.opened(draft)
    late = researcher.post(address, new_outputs(f"{KEYS[0]},none,,Too late."), page=page)
    assert "in use: the study “Draft”" in late.text
    assert list(outputs(alpha).values()) == ["Better."]


def test_a_replacement_tells_of_another_name_and_of_new_articles(researcher, tmp_path):
    corpus = ingest(samples.articles_file(tmp_path), "news").corpus
    import_outputs(samples.outputs_file(tmp_path, ("alpha",)), "news")
    address = corpus.systems.get().get_absolute_url()
    assert "rename them in the file" in researcher.post(address, new_outputs("1,2", header="foo,bar")).text
    file = new_outputs("late,The mill was sold.,ours,Sold.", header="id,article,system,summary")
    page = researcher.post(address, file, follow=True).text
    assert "calls this system “ours”. The file also added 1 article" in page and "Article late" in page


def test_a_corpus_is_deleted_only_when_nothing_uses_it(
    researcher, tmp_path, django_capture_on_commit_callbacks
):
    campaign = build.campaign(tmp_path)
    corpus, topic_set = campaign.corpus, campaign.corpus.topic_sets.get()
    folder = artifacts.local(topic_set.artifact)
    for route, row in (("delete_corpus", corpus), ("delete_topic_set", topic_set)):
        assert "The campaign “First”" in researcher.get(url(route, row)).text
        with pytest.raises(Refused, match="the campaign “First”"):
            deletion.delete(row, None)
    housekeeping.set_archived(campaign, True, None)
    delete(researcher, "delete_campaign", campaign)
    assert "Tick this" in researcher.post(url("delete_corpus", corpus), {}).text
    assert folder.exists()
    with django_capture_on_commit_callbacks(execute=True):
        assert "Deleted the corpus “news”" in delete(researcher, "delete_corpus", corpus).text
    assert [each.objects.count() for each in (Corpus, Article, Pool, Job, Artifact)] == [0] * 5
    assert not folder.exists()
    assert Event.objects.filter(action="deleted").count() == 2


def test_peoples_work_and_what_it_rests_on_cannot_be_deleted(researcher, tmp_path):
    study = build.study(tmp_path)
    build.rate(*build.invite(study))
    housekeeping.set_archived(study, True, None)
    alpha = study.corpus.systems.get(name="alpha")
    systems.rename(alpha, "Ours", None)
    for row, message in ((study, "the work of 1 participant"), (alpha, "the study “Trial”")):
        with pytest.raises(Refused, match=message):
            deletion.delete(row, None)
    assert ratings.counted(study).exists()
    import_outputs(samples.outputs_file(tmp_path, ("spare",)), "news")
    delete(researcher, "delete_system", System.objects.get(name="spare"))
    assert System.objects.count() == 2


def test_models_are_deleted_with_their_files(researcher, tmp_path, django_capture_on_commit_callbacks):
    corpus = ingest(samples.articles_file(tmp_path), "news").corpus
    topics.start_fitting(corpus, [3], 0)
    build.run_jobs("fit_topics")
    topic_set, model = corpus.topic_sets.get(), training.start_training(corpus, "mine", Recipe())
    with pytest.raises(Refused, match="unfinished job “Train “mine””"):
        deletion.delete(model, None)
    training.finish_training(model, artifacts.write("model", lambda folder: (folder / "weights").touch()))
    experiment = start_experiment(corpus, ExperimentPlan(["mine"], ["none"], 1, "test"))
    Job.objects.update(state=Job.State.DONE)
    with pytest.raises(Refused, match="the experiment “Experiment 1”"):
        deletion.delete(model, None)
    delete(researcher, "delete_experiment", experiment)
    folders = [artifacts.local(model.artifact), artifacts.local(topic_set.artifact)]
    assert all(folder.exists() for folder in folders)
    with django_capture_on_commit_callbacks(execute=True):
        delete(researcher, "delete_training", model)
        delete(researcher, "delete_topic_set", topic_set)
    assert not any(folder.exists() for folder in folders) and not Artifact.objects.exists()


@pytest.fixture
def imported(tmp_path):
    ingest(samples.articles_file(tmp_path), "news")
    rows = [
        [key, system, f"What {system} says of {key}.", rater, "Fluency", score]
        for key in KEYS[:3]
        for score, system in enumerate(("alpha", "Reference", "gamma"), 1)
        for rater in "AB"
    ]
    header = ["id", "system", "summary", "rater", "criterion", "score"]
    return import_study(samples.write_csv(tmp_path / "old.csv", [header, *rows]), "news", "Old")


def test_an_imported_study_is_rated_again_with_its_own_texts(researcher, tmp_path, imported):
    import_outputs(samples.outputs_file(tmp_path, ("alpha",)), "news")
    for name in ("Second", "Third"):
        sent = {"form": "RateAgainForm", "name": name, "design": "quality"}
        assert "same items" in researcher.post(url("manage_study", imported), sent, follow=True).text
        again = Study.objects.get(name=name)
        assert again.systems == ["alpha (Old)", "Reference (Old)", "gamma"]
        assert [texts(again, each) for each in again.systems] == [
            texts(imported, each) for each in imported.systems
        ]
    assert build.rate(*build.invite(build.opened(again)))
    assert ratings.counted(imported).count() == 18


def test_an_imported_study_can_be_deleted_unless_a_release_has_it(imported):
    release = start_release(imported.corpus)
    with pytest.raises(Refused, match="release 1"):
        deletion.delete(imported, None)
    Job.objects.filter(pk=release.job_id).update(state=Job.State.CANCELLED)
    deletion.delete(imported, None)
    assert not Study.objects.exists() and not Participant.objects.exists()
