"""What sumlab relies on at Prolific, checked on the stand-in and, if you ask, on a real draft study.

    PROLIFIC_TEST_TOKEN=... PROLIFIC_TEST_STUDY=... pytest -m live_prolific

Nothing is spent or changed: any request but a GET fails the test before it is sent.
"""

import os
from dataclasses import dataclass

import httpx
import pytest
from django.urls import reverse

from annotate.formats.prolific import CURRENCIES, Declined, Prolific, seal
from annotate.models import Enrolment, Visit
from tests import build
from tests.prolific import STUDY, TOKEN
from tests.site.crowd import recruit, sync

LIVE_URL = "https://api.prolific.com/api/v1/"
UNUSED_ID = "0" * 24


@dataclass(frozen=True, repr=False)
class Draft:
    token: str
    id: str


@pytest.fixture(autouse=True)
def only_reading(monkeypatch):
    send = httpx.Client.send

    def guarded(self, request, **options):
        assert request.method == "GET", f"These tests only read, and this is a {request.method}."
        return send(self, request, **options)

    monkeypatch.setattr(httpx.Client, "send", guarded)


@pytest.fixture(params=["stand-in", pytest.param("live", marks=pytest.mark.live_prolific)])
def draft(request, settings):
    if request.param == "stand-in":
        request.getfixturevalue("prolific")
        return Draft(TOKEN, STUDY)
    assert os.environ.get("PROLIFIC_TEST_STUDY"), "Set PROLIFIC_TEST_STUDY to the id of a draft study."
    settings.PROLIFIC_URL = LIVE_URL
    return Draft(os.environ["PROLIFIC_TEST_TOKEN"], os.environ["PROLIFIC_TEST_STUDY"])


@pytest.fixture
def service(draft):
    with Prolific(seal(draft.token)) as connected:
        yield connected


def test_the_token_is_accepted_and_a_wrong_one_is_declined(service):
    service.check_token()
    with Prolific(seal("not-a-token")) as stranger, pytest.raises(Declined):
        stranger.check_token()


def test_a_draft_gives_its_reward_currency_and_completion_code(service, draft):
    study = service.study(draft.id)
    assert study.status == "UNPUBLISHED", "Use a study that has not been published."
    assert study.reward > 0 and study.currency in CURRENCIES and study.codes


def test_a_draft_has_no_submissions_and_an_unused_id_finds_nothing(service, draft):
    assert list(service.submissions(draft.id)) == []
    assert service.study(UNUSED_ID) is None and service.submission(UNUSED_ID) is None


def test_terms_are_saved_the_records_are_fetched_and_the_preview_opens(
    service, draft, researcher, client, tmp_path
):
    study = service.study(draft.id)
    recruitment = recruit(
        researcher,
        build.study(tmp_path).pool,
        prolific_study=draft.id,
        prolific_code=study.codes[0],
        token=draft.token,
        currency=study.currency,
        reward=f"{study.reward / 100:.2f}",
    )
    sync()
    recruitment.refresh_from_db()
    query = {"PROLIFIC_PID": UNUSED_ID, "STUDY_ID": draft.id, "SESSION_ID": "0preview"}
    assert "This is a preview" in client.get(reverse("join", args=[recruitment.pool.key], query=query)).text
    assert recruitment.synced_at and not Visit.objects.exists() and not Enrolment.objects.exists()


def test_the_guard_stops_a_payment_before_it_is_sent(prolific):
    with Prolific(seal(TOKEN)) as service, pytest.raises(AssertionError, match="only read"):
        service.pay("b0")
    assert prolific.requests == []
