"""The site's refusals follow from what a kind of system declares."""

import pytest
from django.urls import reverse

from annotate.actions.projects import project_named
from modelsvc.models import Job
from tests import build
from tests.plugins import ECHO, plugin


@pytest.fixture
def play(researcher, tmp_path):
    def ask(name, **fields):
        url = reverse("play", args=[project_named().pk])
        return researcher.forge(
            url, {"article": "Ann came.", "others": name, "control": "none"} | fields
        ).text

    with plugin(tmp_path, "systems", ECHO):
        yield ask


def test_a_control_that_a_system_does_not_support_starts_no_job(play):
    assert "does not support the control" in play("echo:small", control="length", value="2")
    assert not Job.objects.exists()


def test_a_researcher_may_name_a_servers_model_but_not_the_server(play, user):
    user.is_superuser = False
    user.save()
    assert "administrator may set" in play("echo:llama3:8b,endpoint=elsewhere")
    assert "is not a hub name" in play("default:llama3:8b")
    assert "is not a hub name" in play("ctrlsum:someone/weights,tagger=/some/folder")
    assert not Job.objects.exists()

    play("echo:llama3:8b,prompt=Be brief.")
    build.run_jobs("play")
    assert Job.objects.get().result["text"] == "llama3:8b at home: Be brief."


def test_the_administrator_may_name_the_server(play):
    play("echo:small,endpoint=elsewhere,prompt=Hello.")
    build.run_jobs("play")
    assert Job.objects.get().result["text"] == "small at elsewhere: Hello."
