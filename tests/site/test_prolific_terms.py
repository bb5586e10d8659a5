"""The terms are checked against Prolific's study, because Prolific pays by its own."""

import pytest
from django.urls import reverse

from annotate.models import Enrolment, Project, Recruitment, Visit
from annotate.queries.crowd import ledger
from tests import build
from tests.prolific import CODE, STUDY, TOKEN
from tests.site.crowd import TERMS, complete, enter, recruit, sync, work_off

ON_PROLIFIC = TERMS | {"prolific_study": STUDY, "prolific_code": CODE, "token": TOKEN}


@pytest.fixture
def terms(tmp_path):
    return reverse("terms", args=[build.study(tmp_path).pool_id])


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"token": "mistyped"}, "does not accept"),
        ({"token": "mistyped", "prolific_study": "", "prolific_code": ""}, "does not accept"),
        ({"prolific_study": "study2"}, "has no study study2"),
        ({"prolific_code": "CODE"}, "not a completion code of this study"),
        ({"currency": "GBP"}, "pays this study in USD, not GBP"),
        ({"currency": ""}, "This field is required"),
        ({"reward": "2"}, "is USD 1.00, not USD 2.00"),
    ],
)
def test_terms_that_prolific_would_not_keep_are_refused(researcher, prolific, terms, typed, message):
    assert message in researcher.post(terms, ON_PROLIFIC | typed).text
    assert not Recruitment.objects.exists() and not Project.objects.get().prolific_token


def test_no_currency_is_chosen_for_the_researcher(researcher, terms):
    assert researcher.fill(terms)["currency"] == [""]


def test_unchecked_terms_are_not_saved_but_the_floor_can_change_while_prolific_is_down(
    researcher, prolific, terms
):
    prolific.down = True
    assert "were not saved" in researcher.post(terms, ON_PROLIFIC).text and not Recruitment.objects.exists()
    prolific.down = False
    researcher.post(terms, ON_PROLIFIC)
    prolific.down = True
    researcher.post(terms, {"floor": "15"})
    assert Recruitment.objects.get().floor == 1500


def test_a_currency_that_cannot_be_checked_is_said_to_be_unchecked(researcher, prolific, terms):
    prolific.currency = None
    assert "pays in GBP or USD" in researcher.post(terms, ON_PROLIFIC | {"currency": "EUR"}).text
    assert "did not give the study’s currency" in researcher.post(terms, ON_PROLIFIC, follow=True).text


def test_no_bonus_goes_out_in_another_currency_and_fixed_terms_can_be_corrected(researcher, paid, prolific):
    complete(paid, prolific, seconds=60)
    prolific.currency = "GBP"  # Release 0.1 saved terms without asking.
    researcher.post(paid.get_absolute_url(), {"pay": 50})
    work_off("bonuses")
    assert not prolific.batches and "pays this study in GBP" in ledger(paid).lines[0].problem
    terms = reverse("terms", args=[paid.pool_id])
    assert "Choose GBP" in researcher.post(terms, {"currency": "EUR"}).text
    assert 'id="owed">£0.50' in researcher.post(terms, {"currency": "GBP"}, follow=True).text


def test_a_change_typed_before_the_first_consent_is_not_dropped_in_silence(researcher, tmp_path):
    recruitment = recruit(researcher, build.study(tmp_path).pool, consent="I take part.\nFreely.")
    terms = reverse("terms", args=[recruitment.pool_id])
    stale = researcher.get(terms)
    enter(recruitment)
    page = researcher.post(terms, {"reward": "5", "floor": "15"}, page=stale, follow=True)
    assert "were not changed: Reward for finishing." in page.text
    assert Recruitment.objects.values_list("reward", "floor").get() == (100, 1500)


def test_leaving_prolific_before_anyone_consents_takes_its_submissions_out_of_the_ledger(
    researcher, paid, prolific
):
    prolific.arrive()
    prolific.submissions["s0"]["status"] = "APPROVED"
    sync()
    assert ledger(paid).paid == 100
    recruit(researcher, paid.pool, prolific_study="", prolific_code="")
    assert not ledger(paid).lines


@pytest.mark.parametrize(
    "query",
    [
        {"PROLIFIC_PID": "researcher1", "STUDY_ID": STUDY, "SESSION_ID": "0preview"},
        {name: f"{{{{%{name}%}}}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")},
    ],
)
def test_prolifics_preview_shows_the_first_page_and_starts_nothing(paid, client, query):
    link = reverse("join", args=[paid.pool.key], query=query)
    page = client.get(link)
    assert page.status_code == 200 and "This is a preview" in page.text and "I take part." in page.text
    assert client.forge(link, {"form": "ConsentForm", "agree": "on"}).status_code == 403
    assert not Enrolment.objects.exists() and not Visit.objects.exists()
