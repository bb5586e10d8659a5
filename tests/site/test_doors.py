"""Which door a corpus gets, what it is told to do next, and the way from a file to links."""

import pytest
from django.urls import reverse

from annotate.actions import launching, raters, studies
from annotate.actions.imports import ingest
from annotate.actions.outputs import import_outputs
from annotate.actions.releases import start_release
from annotate.designs import PRESETS
from annotate.models import Corpus, Pool, Study
from annotate.queries import corpora, doors
from tests import build, samples


def next_steps(corpus):
    return {door.name: door.next and door.next.step for door in doors.doors_in_use(corpus)}


def send_outputs(researcher, path, **fields):
    with path.open("rb") as file:
        return researcher.post("/", {"form": "NewEvaluationForm", "file": file, **fields}, follow=True)


def test_evaluating_goes_from_outputs_to_results_and_never_asks_for_topics(tmp_path, researcher):
    corpus = import_outputs(samples.whole_outputs_file(tmp_path, 2), "mine").corpus
    assert next_steps(corpus) == {doors.EVALUATE: "Design"}
    plan = studies.StudyPlan(
        "First", PRESETS["factual"], ["ours", "theirs"], raters_per_item=2, practice=False
    )
    study = studies.create_study(corpus, plan)

    def advice():
        return doors.evaluating(corpus).next.advice

    assert advice() == "Invite raters to “First”."
    (ann,) = raters.invite(study, ["Ann"])
    assert advice() == "Preview “First”, and open it."
    launching.set_open(study.pool, True, None)
    assert advice() == "Invite at least 1 more to rate “First”."
    (ben,) = raters.invite(study, ["Ben"])
    assert advice() == "Send the raters of “First” their links."
    build.rate_all(study.pool.enrolments.get(pk=ann.pk))
    assert advice() == "Follow the raters of “First”: 2 of 4 screens are rated."
    build.rate_all(study.pool.enrolments.get(pk=ben.pk))
    assert doors.evaluating(corpus).next.url == reverse("results", args=[study.pk])
    for address in (corpus.get_absolute_url(), study.get_absolute_url()):
        text = researcher.get(address).text
        assert reverse("results", args=[study.pk]) in text
        assert reverse("topics", args=[corpus.pk]) not in text


def test_imported_ratings_lead_to_their_results(tmp_path, researcher):
    rows = [["article", "system", "summary", "rater", "score"]]
    rows += [[each["text"], "ours", each["summary"], "Ann", 4] for each in samples.ARTICLES[:3]]
    preview = send_outputs(researcher, samples.write_csv(tmp_path / "rated.csv", rows))
    assert preview.context["preview"].kind == "ratings" and not Corpus.objects.exists()
    researcher.post(preview.wsgi_request.get_full_path(), {"form": "MappingForm"})
    assert next_steps(Corpus.objects.get()) == {doors.EVALUATE: "Results"}


def test_collecting_asks_for_what_is_waiting_and_one_corpus_can_use_both_doors(tmp_path, user):
    assert next_steps(ingest(samples.articles_file(tmp_path, 2), "bare").corpus) == {doors.COLLECT: "Topics"}
    campaign = build.campaign(tmp_path)
    corpus = campaign.corpus
    build.written(campaign, ("flag", "pass"))
    assert "unsure about: 1" in doors.collecting(corpus).next.advice
    build.study(tmp_path)
    assert next_steps(corpus) == {doors.EVALUATE: "Raters", doors.COLLECT: "Review"}
    assert [stage.name for stage in corpora.stages(corpus)][-2:] == ["Generate", "Rate"]


def test_a_campaign_leads_through_writing_and_review_to_a_release(tmp_path, user):
    campaign = build.campaign(tmp_path, writers_per_article=2)

    def advice():
        step = doors.collecting(campaign.corpus).next
        return step and step.advice

    assert advice() == "Share the link of “First” with writers."
    build.written(campaign)
    assert advice() == "Follow the writers of “First”: 1 of 2 tasks are done."
    launching.set_open(campaign.pool, False, user)
    assert advice() == "Release the dataset."
    start_release(campaign.corpus)
    build.run_jobs("release")
    assert advice() is None
    launching.set_open(campaign.pool, True, user)
    build.written(campaign)
    assert advice().startswith("Release again")


def test_a_file_becomes_links_with_two_forms(tmp_path, researcher):
    page = send_outputs(researcher, samples.whole_outputs_file(tmp_path))
    corpus = Corpus.objects.get(name="results")
    assert page.wsgi_request.path == reverse("evaluate", args=[corpus.pk])
    assert "Summary by theirs" in page.text and 'value="control"' not in page.text
    links = researcher.post(page.wsgi_request.path, {"design": "ranking", "names": "Ann\nBen"}, follow=True)
    study = Study.objects.get()
    assert (study.systems, study.design.key, study.items.count()) == (["ours", "theirs"], "ranking", 4)
    assert (study.pool.state, study.pool.answers_per_unit) == (Pool.State.OPEN, 2)
    assert all(rater.get_absolute_url() in links.text for rater in study.pool.enrolments.all())
    assert "already has a corpus named “results”" in send_outputs(researcher, tmp_path / "results.csv").text


def test_a_refused_study_stores_nothing_and_a_draft_stays_shut(tmp_path, researcher):
    corpus = import_outputs(samples.whole_outputs_file(tmp_path), "mine").corpus
    address = reverse("evaluate", args=[corpus.pk])
    refused = researcher.post(address, {"design": "ranking", "names": "Ann", "systems": ["ours"]})
    assert "Choose 2 to" in refused.text and not Pool.objects.exists()
    page = researcher.post(address, {"names": "Ann", "raters_per_item": 3, "draft": ""}, follow=True)
    assert Pool.objects.get().state == Pool.State.DRAFT and "invite at least 2 more" in page.text


def test_a_recognisable_system_is_pointed_out_before_the_study_opens(tmp_path, researcher):
    rows = [["article", "system", "summary"]]
    for each in samples.ARTICLES[:12]:
        rows += [[each["text"], "ours", each["summary"]], [each["text"], "lower", each["reference"].lower()]]
    page = send_outputs(researcher, samples.write_csv(tmp_path / "cased.csv", rows))
    warning, address = "could tell these systems apart", page.wsgi_request.path
    assert warning in page.text
    assert warning in researcher.post(address, {"names": "Ann"}, follow=True).text
    assert warning not in researcher.post(address, {"names": "Ann", "normalise": True}, follow=True).text


@pytest.mark.parametrize(
    ("rows", "fields", "said"),
    [
        ([["id", "system", "summary"], ["a1", "ours", "A text."]], {}, "has no article"),
        ([["article", "summary"], ["A long text.", "A text."]], {}, "Which column is which"),
        ([["article", "system", "summary"], ["A long text.", "ours", "A text."]], {"preview": ""}, "Rows:"),
    ],
)
def test_a_file_that_needs_a_look_stops_at_its_preview(tmp_path, researcher, rows, fields, said):
    page = send_outputs(researcher, samples.write_csv(tmp_path / "odd.csv", rows), **fields)
    assert page.resolver_match.url_name == "import" and said in page.text
    assert not Corpus.objects.exists()
