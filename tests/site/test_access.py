"""Who may see what."""

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from annotate.actions import accounts, raters, rating
from annotate.models import Answer
from tests import build
from tests.pages import PageClient


def test_the_setup_link_works_once(client):
    link = reverse("setup", args=[accounts.setup_token()])
    account = {"username": "lead", "password1": "a long pass 42", "password2": "a long pass 42"}
    client.forge(reverse("setup", args=["guess"]), account)
    assert not User.objects.exists()
    assert "Evaluate summaries" in client.post(link, account, follow=True).text
    PageClient().forge(link, account | {"username": "second"})
    assert User.objects.count() == 1 and accounts.setup_token() is None


def test_a_link_needs_its_signature(tmp_path, client):
    (rater,) = build.invite(build.study(tmp_path))
    assert client.get(rater.get_absolute_url()).status_code == 200
    assert client.get(f"/rate/{rater.key}_{'A' * 43}/").status_code == 404
    assert client.get(reverse("write", args=[rater.key])).status_code == 404


@pytest.mark.parametrize("score", ["9", "0", "", "2.5", "five"])
def test_a_score_off_the_scale_is_refused(tmp_path, client, score):
    (rater,) = build.invite(build.study(tmp_path))
    lease = rating.next_lease(rater)
    data = build.any_answers(build.sheet(lease)) | {"2-1": score}
    response = client.forge(reverse("answer", args=[rater.key, lease.pk]), data)
    assert response.status_code == 400 and "needs an answer from 1 to 5" in response.text
    assert not Answer.objects.exists()


def test_someone_elses_lease_is_refused(tmp_path, client):
    owner, other = build.invite(build.study(tmp_path), 2)
    lease = rating.next_lease(owner)
    for route in ("answer", "answer_draft"):
        data = build.any_answers(build.sheet(lease)) | {"number": 1, "revision": 1}
        assert client.forge(reverse(route, args=[other.key, lease.pk]), data).status_code == 404
    lease.refresh_from_db()
    assert not Answer.objects.exists() and lease.draft == {}


def test_a_revoked_link_stops_working_until_it_is_restored(tmp_path, client, user):
    study = build.study(tmp_path)
    (rater,) = build.invite(study)
    lease = rating.next_lease(rater)
    raters.set_revoked(rater, user, True)
    assert client.get(rater.get_absolute_url()).status_code == 403
    assert not study.pool.slots.filter(free=False).exists()
    raters.set_revoked(rater, user, False)
    assert client.get(rater.get_absolute_url()).context["lease"] == lease


def test_an_oversized_body_is_refused_unread(client):
    assert client.forge("/sign-in/", {}, headers={"Content-Length": str(2**30)}).status_code == 413
