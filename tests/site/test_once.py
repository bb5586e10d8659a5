"""An action happens once, however often its form or API call is sent."""

import json
import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.messages import get_messages
from django.contrib.messages.storage.cookie import CookieStorage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone

from annotate.actions import projects, repeats
from annotate.config.urls import urlpatterns
from annotate.errors import Refused
from annotate.models import (
    Campaign,
    HandledRequest,
    Import,
    Invitation,
    Project,
    Release,
    Study,
    Token,
    Topic,
)
from annotate.views.base import download
from annotate.views.once import UNFINISHED, once
from tests import build

REPEATED = "You had already sent this form"


@pytest.fixture
def project(user):
    return user.memberships.get().project


@pytest.fixture
def corpus(tmp_path, user):
    campaign = build.campaign(tmp_path)
    build.written(campaign)
    return campaign.corpus


def test_every_route_of_a_researcher_acts_once():
    creates_nothing = {"health", "status", "sign_in", "sign_out", "planner", "power", "api/"}
    unguarded = {
        getattr(route, "name", str(route.pattern))
        for route in urlpatterns
        if "<link:" not in str(route.pattern) and not hasattr(route.callback, "acts_once")
    }
    assert unguarded == creates_nothing


@pytest.mark.parametrize(
    ("route", "data", "model"), [("campaigns", {"only_new": False}, Campaign), ("releases", {}, Release)]
)
def test_a_double_click_makes_one_and_leads_to_it(researcher, corpus, route, data, model):
    url, before = reverse(route, args=[corpus.pk]), model.objects.count()
    fields = researcher.fill(url, data)
    first, second = researcher.forge(url, fields), researcher.forge(url, fields, follow=True)
    assert model.objects.count() == before + 1
    assert second.redirect_chain == [(first.url, 302)] and REPEATED in second.text


def test_the_same_fields_from_a_fresh_page_are_a_second_action(researcher):
    for _ in range(2):
        researcher.post("/", {"form": "ProjectForm", "name": "Twin"})
    assert Project.objects.filter(name="Twin").count() == 2


def test_other_fields_from_the_same_page_are_a_second_action(researcher):
    page = researcher.get("/")
    for name in ("One", "Two", "One"):
        researcher.post("/", {"form": "ProjectForm", "name": name}, page=page)
    assert list(Project.objects.order_by("pk").values_list("name", flat=True))[1:] == ["One", "Two"]


def test_an_upload_is_told_apart_by_its_bytes(researcher):
    page = researcher.get("/")

    def upload(text):
        file = SimpleUploadedFile("a.csv", b"article\n" + text)
        return researcher.post("/", {"name": "news", "file": file}, page=page).url

    assert upload(b"First.") == upload(b"First.") != upload(b"Other.")
    assert Import.objects.count() == 2
    assert "Other." in researcher.get(upload(b"Other.")).text


@pytest.mark.parametrize(
    ("route", "data", "model", "pattern"),
    [
        ("tokens", {"name": "script"}, Token, r"sumlab_[\w-]{43}"),
        ("project", {"form": "InvitationForm"}, Invitation, r"(?<=/invitation/)[\w-]+"),
    ],
)
def test_a_reload_neither_makes_nor_shows_a_secret_again(researcher, project, route, data, model, pattern):
    url = reverse(route, args=[project.pk])
    fields = researcher.fill(url, data)
    first = researcher.forge(url, fields)
    (secret,) = re.findall(pattern, first.text)
    again = researcher.forge(url, fields, follow=True)
    assert model.objects.count() == 1 and "no-store" in first["Cache-Control"]
    assert "cannot be shown again" in again.text and not re.search(pattern, again.text)
    assert secret not in str(list(HandledRequest.objects.values()))


def test_a_refused_form_can_be_sent_again_once_the_cause_has_gone(researcher, corpus):
    url = reverse("campaigns", args=[corpus.pk])
    fields = researcher.fill(url, {"only_new": False})
    Topic.objects.update(kept=False)
    for _ in range(2):
        assert "has two topics" in researcher.forge(url, fields).text
    Topic.objects.update(kept=True)
    assert researcher.forge(url, fields).url == Campaign.objects.latest("pk").get_absolute_url()


def test_a_repeated_deletion_leads_where_the_first_did(researcher, tmp_path):
    study = build.study(tmp_path)
    study.pool.state = "draft"
    study.pool.save()
    url = study.get_absolute_url()
    fields = researcher.fill(url, {"delete": ""})
    assert researcher.forge(url, fields).url == researcher.forge(url, fields).url
    assert not Study.objects.exists()


def test_a_double_click_on_an_invitation_makes_one_account_and_says_so(client, project):
    link = reverse("invitation", args=[projects.invite(project, 1, None)])
    fields = client.fill(
        link, {"username": "new", "password1": "a long pass 42", "password2": "a long pass 42"}
    )
    cookie = client.cookies["csrftoken"].value
    client.forge(link, fields)
    client.cookies.clear()  # The browser drops the first reply, with its cookies.
    client.cookies["csrftoken"] = cookie
    assert REPEATED in client.forge(link, fields, follow=True).text
    assert User.objects.filter(username="new").count() == 1


@pytest.fixture
def send(rf, user):
    """Sends the same form to a view that knows nothing of repeats. Gives the reply and its messages."""

    def send_to(view, **options):
        request = rf.post("/somewhere/", {"csrfmiddlewaretoken": "one rendering"}, **options)
        request.user, request._messages = user, CookieStorage(request)
        return once(view)(request), [str(message) for message in get_messages(request)]

    return send_to


def made():
    return Project.objects.filter(name="made").count()


def create(request):
    Project.objects.create(name="made")
    return redirect("/made/")


def test_a_view_that_creates_and_renders_is_covered(send):
    def view(request):
        create(request)
        return HttpResponse("Done")

    assert [send(view)[0].status_code for _ in range(2)] == [200, 302] and made() == 1


def test_a_part_of_a_page_can_be_sent_many_times(send):
    def view(request):
        create(request)
        return HttpResponse("Done")

    for _ in range(3):
        send(view, headers={"HX-Request": "true"})
    assert made() == 3


def test_a_download_that_creates_gives_the_first_file_again(send):
    def view(request):
        create(request)
        return download(f"batch,{made()}", "payments", "csv")

    (first, _), (second, _) = send(view), send(view)
    assert second.content == b"batch,1" and second["Content-Disposition"] == first["Content-Disposition"]
    assert made() == 1


def test_what_was_rolled_back_does_not_count_as_done(send):
    @transaction.atomic
    def refusing(request):
        create(request)
        raise Refused("No.")

    with pytest.raises(Refused):
        send(refusing)
    assert send(create)[0].url == "/made/" and made() == 1


@pytest.mark.parametrize("ending", [RuntimeError, SystemExit])
def test_a_request_that_died_after_creating_is_not_run_again(send, monkeypatch, ending):
    monkeypatch.setattr(repeats, "WAIT_SECONDS", 0)

    def dying(request):
        create(request)
        raise ending

    with pytest.raises(ending):
        send(dying)
    assert send(create)[1] == [UNFINISHED] and made() == 1


def test_a_stalled_request_is_taken_over_and_cannot_create_afterwards(monkeypatch):
    monkeypatch.setattr(repeats, "WAIT_SECONDS", 0)
    stalled, second = repeats.Sending("same", ""), repeats.Sending("same", "")
    assert stalled.claim() is None and second.claim() is None
    with pytest.raises(Refused, match="took over"), stalled.watching(), transaction.atomic():
        create(None)
    with second.watching():
        create(None)
    assert made() == 1


def test_old_requests_are_cleared_away(send):
    send(create)
    repeats.clear_away()
    assert HandledRequest.objects.update(started_at=timezone.now() - timedelta(days=31)) == 1
    repeats.clear_away()
    assert not HandledRequest.objects.exists()


@pytest.fixture
def bearer(user):
    return {"Authorization": f"Bearer {projects.make_token(user.memberships.get(), 'script')}"}


def test_the_api_honours_an_idempotency_key(client, corpus, bearer):
    def release(key, headers=bearer, **terms):
        url = f"/api/corpora/{corpus.pk}/releases"
        return client.generic(
            "POST", url, json.dumps(terms), "application/json", headers=headers | {"Idempotency-Key": key}
        )

    assert release("a", licence="no such licence").status_code == 422
    first, again = release("a"), release("a")
    assert again.json() == first.json() and Release.objects.count() == 1
    assert (first.get("Idempotent-Replayed"), again["Idempotent-Replayed"]) == (None, "true")
    assert "a different request" in release("a", with_text=False).json()["detail"]
    assert release("a", headers={}).status_code == 401 and release("x" * 256).status_code == 400
    assert release("b", with_text=False).json()["id"] != first.json()["id"]


def test_an_upload_through_the_api_is_imported_once(client, bearer):
    def upload(headers):
        data = {"corpus": "news", "file": SimpleUploadedFile("a.csv", b"article\nFirst.")}
        return client.forge("/api/imports", data, headers=bearer | headers).json()

    assert upload({"Idempotency-Key": "a"}) == upload({"Idempotency-Key": "a"}) != upload({})
    assert Import.objects.count() == 2
