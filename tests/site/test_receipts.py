"""Raters and reviewers are told what was not stored, and what does not count."""

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from annotate.actions import raters, rating, review
from annotate.models import Answer, Review, Role, SpotCheck, Summary
from annotate.queries.ratings import counted
from tests import build
from tests.pages import PageClient
from tests.site.test_spreadsheet import download, fill, upload


@pytest.fixture
def study(tmp_path):
    return build.study(tmp_path, items=1)


@pytest.fixture
def rater(study):
    return build.invite(study)[0]


def text_of(response):
    return " ".join(response.text.split())


def test_a_screen_with_only_a_comment_can_be_scored_in_a_later_upload(client, study, rater):
    book = download(client, rater)
    book["Part 1"]["H2"] = "Is this cut off?"
    assert "Reported as broken" in upload(client, rater, book).text
    assert "Screens stored: 1." in upload(client, rater, fill(book, "ordinal")).text
    assert counted(study).count() == 4
    assert "Screens stored: 0." in upload(client, rater, book).text and counted(study).count() == 4


def test_a_changed_cell_and_a_new_comment_are_named_as_not_stored(client, study, rater):
    book = fill(download(client, rater), "ordinal")
    upload(client, rater, book)
    book["Part 1"]["F2"], book["Part 1"]["H2"] = 3, "Second thoughts"
    page = text_of(upload(client, rater, book))
    assert "Control Accuracy of summary 1 stays 5, not 3." in page
    assert "This comment was not stored: “Second thoughts”" in page and "with the same answers" not in page


def test_an_excluded_raters_upload_is_kept_and_said_not_to_count(client, study, rater, user):
    book = fill(download(client, rater), "ordinal")
    raters.set_excluded(rater, user, True, "")
    assert "Kept, but not counted," in upload(client, rater, book).text and not counted(study).exists()
    raters.set_excluded(rater, user, False, "")
    assert counted(study).count() == 4


def test_a_long_comment_is_refused_and_never_cut(client, rater):
    book = fill(download(client, rater), "ordinal")
    book["Part 1"]["H2"] = "x" * 2001
    assert "Part 1!H2: shorten" in upload(client, rater, book).text
    lease, comment = rating.next_lease(rater), "x\n" * 999 + "x"
    scores = build.any_answers(build.sheet(lease))
    client.post(reverse("answer", args=[rater.key, lease.pk]), scores | {"comment": comment})
    assert Answer.objects.get().payload["comment"] == comment


def test_a_second_submit_from_an_old_tab_says_what_it_did_not_store(client, rater):
    lease = rating.next_lease(rater)
    url, scores = reverse("answer", args=[rater.key, lease.pk]), build.any_answers(build.sheet(lease))
    tab = client.get(rater.get_absolute_url())
    assert [client.post(url, scores, page=tab).status_code for _ in range(2)] == [302, 302]
    page = client.post(url, scores | {"2-1": 4}, page=tab).text
    assert "already answered" in page and "Control Relevance of summary 1 stays 1, not 4." in page


def test_a_revoked_link_says_that_the_answer_was_not_stored_and_the_log_says_why(client, researcher, rater):
    lease = rating.next_lease(rater)
    tab, page = client.get(rater.get_absolute_url()), rater.pool.study.get_absolute_url()
    change = {"action": "revoke", "note": "Sent to the wrong Sam"}
    assert (
        "wrong Sam" in researcher.post(reverse("rater", args=[rater.pk]), change, page=page, follow=True).text
    )
    scores = build.any_answers(build.sheet(lease))
    assert (
        "was not stored" in client.post(reverse("answer", args=[rater.key, lease.pk]), scores, page=tab).text
    )


def test_two_raters_of_one_name_get_two_links(researcher, study):
    page = researcher.post(study.get_absolute_url(), {"names": "Sam\nSam\nSam (2)"}, follow=True).text
    assert "listed twice gets two links" in page
    assert sorted(study.pool.enrolments.values_list("label", flat=True)) == ["Sam", "Sam (2)", "Sam (3)"]
    again = researcher.post(study.get_absolute_url(), {"names": "Sam"}, follow=True).text
    assert "No new link was made for Sam" in again and study.pool.enrolments.count() == 3


def colleague(project, role):
    user = User.objects.create_user("colleague")
    project.members.create(user=user, role=role)
    browser = PageClient()
    browser.force_login(user)
    return browser


def test_a_viewer_sees_no_raters_name(study, rater, user):
    lease = rating.next_lease(rater)
    rating.submit(lease, build.sheet(lease), None, "Broken")
    raters.set_excluded(rater, user, True, "")
    page = colleague(study.corpus.project, Role.VIEWER).get(study.get_absolute_url()).text
    assert rater.label not in page and rater.participant.pseudonym in page


def test_a_reviewer_who_is_overtaken_keeps_their_note_and_chooses(tmp_path, researcher):
    campaign = build.campaign(tmp_path)
    url = build.written(campaign, ("flag", "pass")).summaries.first().get_absolute_url()
    other = colleague(campaign.corpus.project, Role.REVIEWER)
    tab = other.get(url)
    researcher.post(url, {"decision": "reject", "note": "Invented"})

    page = other.post(url, {"decision": "accept", "note": "Reads well"}, page=tab)
    assert Summary.objects.first().verdict == "reject"
    assert all(words in page.text for words in ("was not stored", "review by lead", "Invented", "Reads well"))

    other.post(url, {"decision": "accept"}, page=page)
    assert Summary.objects.first().verdict == "accept"
    assert [each.note for each in Review.objects.order_by("pk")] == ["Invented", "Reads well"]
    assert "has reversed one of your decisions" in researcher.get(url).text
    assert "has reversed" not in other.get(url).text


def test_a_note_survives_a_revision_and_line_breaks_count_once(tmp_path, researcher):
    campaign = build.campaign(tmp_path)
    first = build.written(campaign, ("flag", "pass"))
    url, note = first.summaries.first().get_absolute_url(), "x\n" * 999 + "x"
    tab = researcher.get(url)
    second = build.written(campaign, lease=first.lease)
    page = researcher.post(url, {"decision": "reject", "note": "Too vague"}, page=tab).text
    assert "has revised this summary" in page and "Too vague" in page
    researcher.post(second.summaries.first().get_absolute_url(), {"decision": "reject", "note": note})
    assert Review.objects.get().note == note


def test_a_spot_check_follows_a_decision_changed_on_the_summarys_own_page(tmp_path, researcher, user):
    campaign = build.campaign(tmp_path)
    first, second = build.written(campaign).summaries.all()
    check = review.draw_spot_check(campaign.corpus, 0.95, 0.1, 0)
    review.decide(first, user, accept=True, spot_check=check)
    review.decide(second, user, accept=False, spot_check=check)
    researcher.post(second.get_absolute_url(), {"decision": "accept"})
    assert "2 of the 2 read" in researcher.get(SpotCheck.objects.get().get_absolute_url()).text
