"""A writer's path, from the link to the verdict."""

import pytest
from django.urls import reverse

from annotate.actions import review, work, writing
from annotate.models import Answer, Article, Lease, Summary
from annotate.queries.summaries import MAX_ANSWERS, accepted, review_queue
from modelsvc.models import Job
from tests import build
from tests.samples import ARTICLES, GOOD


@pytest.fixture
def campaign(tmp_path):
    return build.campaign(tmp_path)


def url(lease, name="task"):
    return reverse(name, args=[lease.enrolment.key, lease.pk])


def send(client, lease, texts, page=None):
    return client.post(url(lease), {"summary1": texts[0], "summary2": texts[1]}, page=page, follow=True)


def test_the_link_needs_no_account_and_finds_a_returning_writer(campaign, client):
    link = reverse("join", args=[campaign.pool.key])
    assert "how many characters you type and paste" in client.get(link).text
    assert not campaign.pool.enrolments.exists()
    first = client.post(link, follow=True)
    assert "Kestwick" in first.text and "trains and buses" in first.text
    assert client.get(link, follow=True).redirect_chain[-1] == first.redirect_chain[-1]


def test_autosave_answers_with_the_sentence_count_and_copied_passages(campaign, client):
    lease = work.claim(build.writer(campaign))
    copied = ARTICLES[0]["text"].split(". ")[0] + "."
    data = {"number": 1, "revision": 1, "summary1": f"It was wet. {copied}", "summary2": ""}
    reply = client.forge(url(lease, "task_draft"), data).json()
    assert reply["saved"] and reply["marks"]["summary1"]["sentences"] == 2
    assert reply["marks"]["summary1"]["copied"][0].startswith("A month of rain")
    assert "It was wet." in client.get(url(lease)).text


def test_a_slow_checker_says_pending_and_never_costs_the_slot(campaign, client):
    lease = work.claim(build.writer(campaign))
    assert "Checking them now" in send(client, lease, GOOD).text
    build.time_out(lease)
    assert Lease.objects.get().state == "done"
    assert {summary.verdict for summary in Summary.objects.all()} == {"pending"}


@pytest.mark.drill
def test_the_real_checks_reject_a_copy_and_accept_its_revision(campaign, client):
    build.run_jobs("prepare_campaign")
    assert Article.objects.filter(features__isnull=False).count() == 1
    lease = work.claim(build.writer(campaign))
    send(client, lease, [ARTICLES[0]["text"], GOOD[1]])
    build.run_jobs("check")
    page = client.get(url(lease)).text
    assert "needs a change" in page and "<mark>A month of rain" in page
    assert not any(check.signature in page for check in Summary.objects.first().checks.all())
    send(client, lease, GOOD)
    build.run_jobs("check")
    assert "Both summaries are accepted" in client.get(url(lease)).text
    assert [summary.text for summary in accepted(campaign.corpus)] == GOOD
    assert Answer.objects.count() == 2


def test_another_writers_text_is_caught_as_reuse_and_pasting_only_flags(tmp_path, client):
    campaign = build.campaign(tmp_path, writers_per_article=2)
    pasted = url(work.claim(build.writer(campaign)))
    fields = client.fill(pasted, {"summary1": GOOD[0], "summary2": GOOD[1]})
    client.forge(pasted, fields | {"typing1": "0,200,1"})  # The page's script keeps this count.
    send(client, work.claim(build.writer(campaign)), GOOD)
    build.run_jobs("check")
    concerns = [
        (s.verdict, [c.name for c in s.checks.exclude(outcome="pass")]) for s in Summary.objects.all()
    ]
    # A paste into one box holds both of the task's summaries.
    assert concerns == [("review", ["typing"])] * 2 + [("reject", ["reuse"])] * 2


def test_a_repeated_submit_changes_nothing(campaign, client):
    lease = work.claim(build.writer(campaign))
    tab = client.get(url(lease))
    send(client, lease, GOOD, tab)
    assert "Checking them now" in send(client, lease, GOOD, tab).text
    other = send(client, lease, ["Other.", "Words."], tab).text
    assert "from another window" in other and "Words." in other
    assert [summary.text for summary in Summary.objects.all()] == GOOD
    assert Job.objects.filter(kind="check").count() == 1


def test_the_task_returns_to_the_pool_after_the_last_rejected_try(campaign, client):
    lease = work.claim(build.writer(campaign))
    for _ in range(MAX_ANSWERS):
        assert work.claim(build.writer(campaign)) is None
        build.written(campaign, ("fail", "pass"), lease=lease)
    one_more = {"number": MAX_ANSWERS + 1, "summary1": "One.", "summary2": "More."}
    assert "final verdict" in client.forge(url(lease), one_more, follow=True).text
    assert work.claim(build.writer(campaign)).slot_id == lease.slot_id


def test_a_reviewer_who_comes_before_the_filters_keeps_the_last_word(campaign, user):
    lease = work.claim(build.writer(campaign))
    writing.submit(lease, 1, GOOD)
    review.decide(Summary.objects.first(), user, accept=False)
    build.run_jobs("check")
    assert [(s.verdict, s.filter_verdict) for s in Summary.objects.all()] == [
        ("reject", "accept"),
        ("accept", "accept"),
    ]


def test_a_late_submission_is_kept_out_of_the_dataset(campaign, client):
    lease = work.claim(build.writer(campaign))
    build.time_out(lease)
    counted = build.written(campaign)
    build.written(campaign, lease=lease)
    assert {summary.submission for summary in accepted(campaign.corpus)} == {counted}
    assert "kept as a late answer" in client.get(url(lease)).text


def test_a_skipped_article_goes_to_someone_else(campaign, client):
    lease = work.claim(build.writer(campaign))
    client.post(url(lease), {"skip": ""})
    assert work.claim(lease.enrolment) is None
    assert work.claim(build.writer(campaign)).slot_id == lease.slot_id


def test_a_writers_markup_stays_text(campaign, client, researcher):
    submission = build.written(campaign, ("flag", "pass"), ["<script>alert(1)</script>", "</textarea><b>"])
    pages = [client.get(url(submission.lease) + query).text for query in ("", "?revise")]
    pages += [
        researcher.get(path).text
        for path in (Summary.objects.first().get_absolute_url(), f"/corpora/{campaign.corpus_id}/summaries/")
    ]
    for page in pages:
        assert "&lt;script&gt;alert" in page and "<script>alert" not in page and "</textarea><b>" not in page


def test_a_pair_under_revision_stays_out_of_the_queue_and_survives_a_review(campaign, client, user):
    first = build.written(campaign, ("flag", "fail"), ["Old one.", "Old two."])
    assert not review_queue(campaign.corpus).exists()
    review.decide(first.summaries.first(), user, accept=True)
    build.written(campaign, lease=first.lease)
    assert [summary.text for summary in accepted(campaign.corpus)] == GOOD


@pytest.mark.parametrize("event", ["rejected", "recalled", "banned", "closed"])
def test_a_revision_after_the_final_word_is_kept_and_replaces_nothing(campaign, client, user, event):
    first = build.written(campaign)
    writer, tab = first.lease.enrolment, client.get(url(first.lease) + "?revise")
    {
        "rejected": lambda: review.decide(first.summaries.first(), user, accept=False),
        "recalled": lambda: review.hold_writer(writer),
        "banned": lambda: review.set_banned(writer, user, True, ""),
        "closed": lambda: work.set_open(campaign.pool, False),
    }[event]()
    before = list(Summary.objects.values()), Lease.objects.get().state
    assert "Revise<" not in client.get(url(first.lease)).text
    assert "replaces nothing" in send(client, first.lease, ["New one.", "New two."], tab).text
    assert (list(Summary.objects.values()), Lease.objects.get().state) == before
    assert Answer.objects.get(number=2).payload["summary1"] == "New one."


@pytest.mark.parametrize(("outcome", "counted"), [("pass", 2), ("fail", 0)])
def test_a_sound_late_answer_takes_the_slot_when_its_holder_skips(campaign, outcome, counted):
    lease = work.claim(build.writer(campaign))
    build.time_out(lease)
    holder = work.claim(build.writer(campaign))
    build.written(campaign, ("pass", outcome), lease=lease)
    writing.skip(holder)
    assert accepted(campaign.corpus).count() == counted
    assert campaign.pool.slots.get().free == (not counted)


def test_neither_skipping_nor_rejection_gets_round_the_cap(tmp_path, user):
    campaign = build.campaign(tmp_path, articles=3, tasks_per_writer=1)
    writer = build.writer(campaign)
    skipped = work.claim(writer)
    writing.skip(skipped)
    kept = build.written(campaign, lease=work.claim(writer))
    build.written(campaign, lease=skipped)
    assert {summary.submission for summary in accepted(campaign.corpus)} == {kept}
    review.decide(kept.summaries.first(), user, accept=False)
    assert work.claim(writer) is None
