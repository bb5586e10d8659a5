"""One form and one API call, each sent by many processes at the same instant. `test_repeats` runs this."""

from pathlib import Path

from django.contrib.auth.models import User
from django.urls import reverse

from annotate.actions import projects
from annotate.models import Campaign, Release, Role, Token
from tests import build
from tests.pages import PageClient
from tests.system.races import PROCESSES, together


def everything():
    campaign = build.campaign(Path.cwd())
    build.written(campaign)
    corpus = campaign.corpus
    owner = corpus.project.members.create(user=User.objects.create_user("lead"), role=Role.OWNER)
    client = PageClient(headers={"Host": "localhost"})
    client.force_login(owner.user)

    url = reverse("campaigns", args=[corpus.pk])
    fields = client.fill(url, {"only_new": False})
    places = together(lambda _: client.forge(url, fields)["Location"], range(PROCESSES))
    seen = {"campaigns": Campaign.objects.count() - 1, "places": sorted(set(places))}

    url = reverse("tokens", args=[corpus.project_id])
    fields = client.fill(url, {"name": "script"})
    shown = together(lambda _: "sumlab_" in client.forge(url, fields).text, range(PROCESSES))
    seen |= {"tokens": Token.objects.count(), "shown": sorted(shown, key=str)}

    url = f"/api/corpora/{corpus.pk}/releases"
    headers = {"Authorization": f"Bearer {projects.make_token(owner, 'api')}", "Idempotency-Key": "one"}
    ids = together(
        lambda _: client.generic("POST", url, "{}", "application/json", headers=headers).json()["id"],
        range(PROCESSES),
    )
    return seen | {"releases": Release.objects.count(), "ids": ids}
