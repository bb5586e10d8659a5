"""A release holds what stood when it was asked for, and exports say what each row is."""

import csv
import io

import pytest
from django.urls import reverse

from annotate.actions import raters, review, studies, writing
from annotate.actions.erasure import erase
from annotate.actions.imports import ingest
from annotate.actions.releases import start_release
from annotate.designs import PRESETS
from annotate.formats.huggingface import write_folder
from annotate.handlers import releases as handler
from annotate.models import Inputs, Lease, Release, Summary
from annotate.queries import datasets, offers
from ctrlsum.checks import POLICIES, Finding
from modelsvc import artifacts, jobs, runner
from tests import build, samples


@pytest.fixture
def corpus(tmp_path):
    return ingest(samples.write_csv(tmp_path / "in.csv", samples.newts_rows(3)), "news").corpus


def rows(release, table="summaries"):
    build.run_jobs("release")
    release.refresh_from_db()
    return list(datasets.frozen(release, table))


def card(release):
    build.run_jobs("release")
    release.refresh_from_db()
    return (artifacts.folder(release.artifact) / "README.md").read_text()


def exported(researcher, corpus, query=""):
    content = researcher.get(reverse("export", args=[corpus.pk, "csv"]) + query).getvalue()
    return list(csv.DictReader(io.StringIO(content.decode(), newline="")))


def test_two_releases_that_wait_behind_another_job_keep_their_own_data(corpus, user):
    first = start_release(corpus)
    review.decide(Summary.objects.first(), user, False)
    second = start_release(corpus)
    assert [row["verdict"] for row in rows(first)] == ["accept"] * 6
    assert len(rows(second)) == 5
    assert "- Accepted: 6" in card(first) and "Rejected" not in card(first)
    assert "- Rejected: 1" in card(second)


def test_a_release_that_is_tried_again_later_gains_no_row_or_reference(corpus, tmp_path):
    release = start_release(corpus)
    jobs.cancel(release.job)
    ingest(samples.write_csv(tmp_path / "more.csv", samples.newts_rows(4)), "news")
    ingest(samples.articles_file(tmp_path), "news")
    jobs.retry(release.job)
    assert [row["reference"] for row in rows(release)] == [""] * 6


def test_a_release_keeps_the_ratings_that_counted_and_says_that_rating_was_unfinished(tmp_path, user):
    study = build.study(tmp_path, items=1)
    early, late = build.invite(study, 2)
    build.rate(early)
    expected = list(datasets.live(study.corpus, "ratings"))
    release = start_release(study.corpus)
    raters.set_excluded(early, user, True, "")
    build.rate(late)
    assert rows(release, "ratings") == expected and len(expected) == 4
    assert "| Trial | 4 | Rating was still under way, with 1 of the 3 answers wanted. |" in card(release)


def test_studies_of_one_name_stay_apart_in_the_files(tmp_path):
    for _ in range(2):
        study = build.study(tmp_path, items=1)
        build.rate(build.invite(study)[0])
    assert {row["study"] for row in rows(start_release(study.corpus), "ratings")} == {"Trial", "Trial (2)"}


@pytest.mark.parametrize("moment", ["before", "while"])
def test_a_writer_erased_before_the_files_are_done_is_in_none_of_them(
    tmp_path, user, monkeypatch, settings, django_capture_on_commit_callbacks, moment
):
    campaign = build.campaign(tmp_path, articles=2)
    gone = build.written(campaign, texts=["Secret one.", "Secret two."]).lease.enrolment.participant
    build.written(campaign)
    plan = studies.StudyPlan("Trial", PRESETS["control"], [offers.WRITERS], practice=False, check_every=0)
    build.rate_all(build.invite(build.opened(studies.create_study(campaign.corpus, plan)))[0])
    settings.ARTIFACTS_ROOT = tmp_path / "artifacts"
    release = start_release(campaign.corpus)

    def erasing(*arguments):
        figures = write_folder(*arguments)
        if gone.pk:
            erase(gone, user)
        return figures

    if moment == "before":
        erase(gone, user)
    else:
        monkeypatch.setattr(handler, "write_folder", erasing)
    with django_capture_on_commit_callbacks(execute=True):
        build.run_jobs("release")
    assert (len(rows(release)), len(rows(release, "ratings"))) == (2, 4)
    assert "2 summaries and 4 ratings of that time are left out" in card(release)
    stored = [path.read_text() for path in settings.ARTIFACTS_ROOT.rglob("*.jsonl")]
    assert len(stored) == 2
    for text in [*stored, str(list(Inputs.objects.values()))]:
        assert "Secret" not in text and "[Erased" not in text


def test_a_release_whose_every_row_was_erased_fails_and_says_so(tmp_path, user):
    campaign = build.campaign(tmp_path)
    writer = build.written(campaign).lease.enrolment.participant
    release = start_release(campaign.corpus)
    erase(writer, user)
    runner.execute(release.job_id)
    assert "has been erased since it was asked for" in Release.objects.get().job.error


def test_a_release_queued_with_no_record_is_written_from_the_data_of_that_moment(corpus):
    release = start_release(corpus)
    Inputs.objects.all().delete()
    assert len(rows(release)) == 6


def test_a_later_audit_does_not_change_why_a_summary_was_rejected(corpus, user):
    summary = Summary.objects.first()

    def audit(**outcomes):
        findings = [Finding(name, outcome, "", (), 1) for name, outcome in outcomes.items()]
        writing.store_findings(summary, findings, POLICIES["default"])

    audit(entities="fail", copy="pass")
    review.decide(summary, user, False)
    audit(entities="pass", copy="fail")
    assert datasets.about(corpus).rejections == {"A reviewer's decision": 1, "Failed the entities check": 1}


def test_the_next_release_keeps_the_last_ones_terms(corpus, researcher):
    url = reverse("releases", args=[corpus.pk])
    researcher.post(url, {"licence": "cc-by-4.0", "with_text": False})
    researcher.post(url, {"form": "ReleaseForm"})
    second = Release.objects.get(version=2)
    assert (second.licence, second.with_text) == ("cc-by-4.0", False)
    assert "license: cc-by-4.0" in card(start_release(corpus))
    assert start_release(corpus, "").licence == ""


def test_exporting_all_gives_each_verdict_and_only_the_accepted_come_back(corpus, researcher, user, tmp_path):
    review.decide(Summary.objects.first(), user, False)
    found = exported(researcher, corpus, "?all")
    assert [(row["verdict1"], row["verdict2"]) for row in found] == [
        ("reject", "accept"),
        ("accept", "accept"),
        ("accept", "accept"),
    ]
    assert found[0]["summary1"] and "verdict1" not in exported(researcher, corpus)[0]
    path = samples.write_csv(tmp_path / "all.csv", [list(found[0]), *(row.values() for row in found)])
    assert ingest(path, "again").added["summaries"] == 5


def test_a_sound_summary_that_does_not_count_is_not_exported_as_accepted(tmp_path, researcher):
    campaign = build.campaign(tmp_path)
    build.written(campaign)
    Lease.objects.update(state=Lease.State.SURPLUS)
    assert exported(researcher, campaign.corpus, "?all")[0]["verdict1"] == "uncounted"
