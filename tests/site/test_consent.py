"""Consent comes before work, and the qualification task gives two tries."""

import pytest
from django.urls import reverse

from annotate.actions import crowd, work
from annotate.models import Enrolment, Visit
from tests import build
from tests.prolific import CODE, STUDY, TOKEN
from tests.site.crowd import AGREE, enter, payments_file, recruit, totals

QUIZ = "Copy?\nYes\n*No"
WRONG, RIGHT = AGREE | {"q1": 0}, AGREE | {"q1": 1}


@pytest.mark.parametrize(("second", "gets_work"), [(RIGHT, True), (WRONG, False)])
def test_the_qualification_task_gives_two_tries_and_no_third(researcher, client, tmp_path, second, gets_work):
    recruitment = recruit(researcher, build.campaign(tmp_path).pool, qualification=QUIZ)
    join = reverse("join", args=[recruitment.pool.key])
    first_page = client.get(join)
    for _ in range(2):  # A double click is one try.
        page = client.post(join, WRONG, page=first_page, follow=True)
        assert "one more try" in page.text
    person = Enrolment.objects.get()
    assert work.claim(person) is None
    client.post(person.get_absolute_url(), second, page=page)
    last = client.post(person.get_absolute_url(), RIGHT, page=page, follow=True)
    assert bool(work.claim(person)) == gets_work and ("not a match" in last.text) != gets_work


def test_a_writer_who_joined_before_the_terms_is_asked_and_then_paid(researcher, client, tmp_path):
    campaign = build.campaign(tmp_path, articles=2)
    person = crowd.enter(campaign.pool)
    build.written(campaign, lease=work.claim(person))
    recruitment = recruit(researcher, campaign.pool, qualification=QUIZ)
    assert "worked without agreeing" in researcher.get(recruitment.get_absolute_url()).text
    assert "I take part." in client.get(person.get_absolute_url()).text and person.leases.count() == 1
    client.post(person.get_absolute_url(), AGREE)
    assert totals(recruitment) == (25, 0, 0, 25)
    build.written(campaign, lease=work.claim(Enrolment.objects.get()))
    assert Visit.objects.get().code in client.get(person.get_absolute_url()).text
    assert Visit.objects.get().code and totals(recruitment) == (150, 0, 0, 150)


def test_a_rater_who_was_done_before_prolific_terms_gets_a_code_of_their_own_and_is_paid_by_file(
    researcher, client, tmp_path, prolific
):
    study = build.study(tmp_path)
    (rater,) = build.invite(study)
    build.rate_all(rater)
    recruitment = recruit(researcher, study.pool, prolific_study=STUDY, prolific_code=CODE, token=TOKEN)
    assert 'id="code"' in client.post(rater.get_absolute_url(), AGREE, follow=True).text
    researcher.post(recruitment.get_absolute_url(), {"make_batch": 150})
    (row,) = payments_file(researcher, recruitment, batch=1)
    assert row["code"] not in ("", CODE) and row["total"] == "1.50"


def test_nobody_agrees_to_terms_that_changed_while_they_were_reading(researcher, client, tmp_path):
    pool = build.campaign(tmp_path).pool
    join = reverse("join", args=[pool.key])
    without_terms = client.get(join)
    recruit(researcher, pool, reward="5")
    generous = client.post(join, page=without_terms)
    recruitment = recruit(researcher, pool, reward="1")
    page = client.post(join, AGREE, page=generous)
    assert "The terms changed" in page.text and "$1.00" in page.text and not Enrolment.objects.exists()
    assert enter(recruitment, client=client).visit.consented_at
