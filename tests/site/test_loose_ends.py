"""Work, time and pay that end up off the straight path are shown, and counted truly."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from annotate.actions import batches, crowd, drafts, raters, rating, review, work, writing
from annotate.designs.draft import Edit, Save
from annotate.models import Answer, Enrolment, Visit
from annotate.queries.ledger import ledger
from annotate.queries.raters import comments
from tests import build, samples
from tests.site.crowd import enter, erase, finisher, payments_file, recruit, totals
from tests.site.test_spreadsheet import download, fill, upload


def test_a_revision_after_the_final_verdict_is_shown_to_writer_and_reviewer(
    tmp_path, researcher, client, user
):
    submission = build.written(build.campaign(tmp_path), ("flag", "flag"))
    summary, lease = submission.summaries.first(), submission.lease
    review.decide(summary, user, accept=False)
    writing.submit(lease, 2, ["My better text.", samples.GOOD[1]])
    assert "My better text." in client.get(reverse("task", args=[lease.enrolment.key, lease.pk])).text
    assert "after the final verdict: “My better text.”" in researcher.get(summary.get_absolute_url()).text


def test_a_revised_summary_links_to_its_new_version(tmp_path, researcher):
    campaign = build.campaign(tmp_path)
    first = build.written(campaign, ("flag", "flag"))
    second = build.written(campaign, lease=first.lease)
    page = researcher.get(first.summaries.first().get_absolute_url()).text
    assert f'href="{second.summaries.first().get_absolute_url()}">Open the new version' in page


def test_a_writer_whose_article_was_taken_is_led_to_their_draft(tmp_path, client):
    campaign = build.campaign(tmp_path)
    lease = work.claim(build.writer(campaign))
    drafts.save(lease, 1, Save("tab", 1, {"summary1": Edit("Half done", 0)}))
    build.time_out(lease)
    assert work.claim(build.writer(campaign))
    path = reverse("task", args=[lease.enrolment.key, lease.pk])
    assert f'href="{path}">Open that draft' in client.get(lease.enrolment.get_absolute_url()).text
    assert "Half done" in client.get(path).text


def test_someone_who_skipped_everything_is_not_told_that_the_work_is_full(tmp_path, client):
    lease = work.claim(build.writer(build.campaign(tmp_path)))
    writing.skip(lease)
    assert "No task is left for you" in client.get(lease.enrolment.get_absolute_url()).text


def test_a_spreadsheet_keeps_comments_from_the_page_and_from_its_margin(tmp_path, client):
    (rater,) = build.invite(build.study(tmp_path, items=1))
    drafts.save(rating.next_lease(rater), 1, Save("tab", 1, {"comment": Edit("On the page.", 0)}))
    book = fill(download(client, rater), "ordinal")
    book["Part 1"]["J2"] = "In the margin."
    upload(client, rater, book)
    assert Answer.objects.get().payload["comment"] == "On the page. In the margin."
    assert "not stored" not in upload(client, rater, book).text


def test_a_report_that_is_scored_later_is_listed_once(tmp_path):
    study = build.study(tmp_path, items=1)
    lease = rating.next_lease(build.invite(study)[0])
    sheet = build.sheet(lease)
    rating.submit(lease, sheet, None, "Odd")
    rating.submit(lease, sheet, sheet.parse(build.any_answers(sheet)), "Odd")
    assert Answer.objects.count() == 2 and comments(study).count() == 1


def test_an_excluded_person_gets_a_code_but_no_reward_until_they_really_finish(
    tmp_path, researcher, client, user
):
    recruitment = recruit(researcher, build.study(tmp_path).pool)
    person = enter(recruitment)
    build.rate(person)
    raters.set_excluded(person, user, True, "")
    assert 'id="code"' in client.get(person.get_absolute_url()).text
    assert totals(recruitment) == (25, 0, 0, 25)
    code = Visit.objects.get().code
    raters.set_excluded(person, user, False, "")
    build.rate_all(person)
    assert totals(recruitment) == (150, 0, 0, 150) and Visit.objects.get().code == code


def test_an_invited_raters_time_starts_when_they_come(tmp_path, researcher):
    study = build.study(tmp_path)
    recruitment = recruit(researcher, study.pool)
    (rater,) = build.invite(study)
    Enrolment.objects.update(created_at=timezone.now() - timedelta(days=1))
    rater = Enrolment.objects.get(pk=rater.pk)
    crowd.consent(recruitment, rater)
    build.rate_all(rater)
    assert Visit.objects.get().seconds < 60 * study.pool.lease_minutes


def test_no_payments_file_names_an_erased_person(tmp_path, researcher, user):
    recruitment = recruit(researcher, build.study(tmp_path).pool)
    gone, stays = finisher(recruitment), finisher(recruitment)
    batches.record(recruitment, batches.make(recruitment, 300, user, top_up=False).number, user)
    erase(researcher, gone.enrolment)
    assert "has been erased" in researcher.get(recruitment.get_absolute_url()).text
    batches.undo(recruitment, 1, user, was_paid=True)
    batches.make(recruitment, 150, user, top_up=False)
    assert [row["code"] for row in payments_file(researcher, recruitment, batch=2)] == [stays.code]
    assert ledger(recruitment).owed == 150
    assert "no file can name them" in researcher.get(recruitment.get_absolute_url()).text


def test_excluding_and_reinstating_say_what_they_did_to_the_results(tmp_path, researcher):
    study = build.study(tmp_path, items=1, raters_per_item=1)
    late, punctual = build.invite(study, 2)
    lease = rating.next_lease(late)
    build.time_out(lease)
    build.rate(punctual)
    sheet = build.sheet(lease)
    rating.submit(lease, sheet, sheet.parse(build.any_answers(sheet)))

    def decide(action):
        path = reverse("rater", args=[punctual.pk])
        return researcher.post(path, {"action": action}, page=study.get_absolute_url(), follow=True).text

    assert "no longer count: 1. Other raters’ late answers now count in their place for 1." in decide(
        "exclude"
    )
    assert "count again: 0. Screens that do not, because other raters have taken their place: 1." in decide(
        "reinstate"
    )
