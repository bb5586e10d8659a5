"""Endpoints, a project's chat models, and experiments that call them."""

import json

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.urls import reverse

from annotate.actions import endpoints, projects
from annotate.actions.experiment_studies import study_from
from annotate.actions.imports import ingest
from annotate.models import ChatPreset, Endpoint, Experiment, Output, Role
from annotate.queries.evaluation import cautions
from annotate.queries.results import caveats
from modelsvc import runner
from modelsvc.models import Job
from tests import build, samples
from tests.chat import KEY, completion, error, first_sentence
from tests.pages import PageClient


@pytest.fixture
def corpus(tmp_path, user):
    return ingest(samples.articles_file(tmp_path, 6), "news").corpus


@pytest.fixture
def preset(researcher, corpus, chat_server):
    added = researcher.post("/endpoints/", {"name": "lab", "url": chat_server.url, "key": KEY}, follow=True)
    assert "offers 2 models" in added.text
    fields = {"name": "Tiny", "model": "tiny", "price_in": 1000, "price_out": 2000}
    researcher.post(reverse("chat_presets", args=[corpus.pk]), fields)
    return ChatPreset.objects.get()


def ask_for(researcher, corpus, systems=("Tiny",), **fields):
    fields = {"systems": list(systems), "tasks": ["none"], "articles": 6} | fields
    return researcher.post(reverse("systems", args=[corpus.pk]), fields, follow=True)


def run(researcher, **fields):
    experiment = Experiment.objects.last()
    researcher.post(experiment.get_absolute_url(), fields)
    runner.execute(Experiment.objects.last().job_id)
    return researcher.get(experiment.get_absolute_url()).text


def member_client(project, role):
    client = PageClient()
    client.force_login(
        project.members.create(user=User.objects.create_user(f"{project.pk}{role}"), role=role).user
    )
    return client


def test_nothing_is_sent_before_the_estimate_and_nothing_is_paid_twice(
    researcher, corpus, preset, chat_server
):
    page = ask_for(researcher, corpus)
    assert "Tiny: 6 calls" in page.text and "At your prices" in page.text
    assert not Job.objects.filter(kind="experiment").exists() and not chat_server.calls
    page, allowance = run(researcher), Experiment.objects.get().allowance
    assert "6 calls used" in page and allowance.tokens_out == 60
    assert allowance.cost == pytest.approx(allowance.tokens_in / 1000 + 60 / 500)
    assert all(output.article.text.startswith(output.text) for output in Output.objects.all())
    assert "Already answered, and free: 6 calls" in ask_for(researcher, corpus, [], others="chat:tiny").text
    assert "0 calls used" in run(researcher) and len(chat_server.calls) == 6


def test_a_run_stops_at_its_cap_and_goes_on_from_there(researcher, corpus, preset, chat_server):
    ask_for(researcher, corpus)
    page = run(researcher, cap=1600)
    spent = Experiment.objects.get().allowance.tokens
    assert "Raise the cap" in page and "What is left" in page and 0 < spent <= 1600
    assert (
        "cap is from 1 to 5,000,000"
        in researcher.post(Experiment.objects.get().get_absolute_url(), {"cap": 10**7}).text
    )
    run(researcher)
    assert (
        Experiment.objects.get().job.state == "done" and len(chat_server.calls) == Output.objects.count() == 6
    )


def test_an_experiment_keeps_the_prompt_that_it_was_asked_with(researcher, corpus, preset, chat_server):
    ask_for(researcher, corpus)
    address = reverse("chat_preset", args=[corpus.pk, preset.pk])
    assert "needs {article}" in researcher.post(address, {"prompt_none": "Be brief."}).text
    researcher.post(address, {"prompt_none": "<article>\n{article} Be brief."})
    run(researcher)
    assert not any("Be brief." in prompt for prompt in chat_server.prompts)
    ask_for(researcher, corpus)
    run(researcher)
    old, new = corpus.systems.order_by("pk")
    assert "Be brief." in new.signature and "Be brief." not in old.signature and new.outputs.count() == 6


def test_a_refusal_is_neither_scored_nor_rated(researcher, corpus, preset, chat_server):
    replies = {
        samples.ARTICLES[0]["text"]: completion("", refusal="No."),
        samples.ARTICLES[1]["text"]: completion("A", "length"),
    }
    chat_server.script = lambda prompt: next(
        (r for text, r in replies.items() if text in prompt), first_sentence(prompt)
    )
    ask_for(researcher, corpus, ["Tiny", "lead-3"])
    assert "Tiny gave no summary for some requests" in run(researcher)
    experiment = Experiment.objects.get()
    figures = experiment.results.get(name="Tiny").figures
    assert figures["words"]["n"] == 4 and figures["unanswered"]["value"] == pytest.approx(100 / 3)
    assert "empty" not in figures
    assert sorted(Output.objects.exclude(failure="").values_list("failure", "text")) == [
        ("cut", ""),
        ("refused", ""),
    ]
    study = study_from(experiment, "none")
    assert study.items.count() == 4
    for said in (caveats(study, []), researcher.get(study.get_absolute_url()).text, *cautions(study, None)):
        assert "gave no summary for 2 requests" in said
    assert "undefined" not in researcher.get(experiment.get_absolute_url()).text


def test_a_system_that_fails_on_everything_still_has_its_page(researcher, corpus, preset, chat_server):
    chat_server.script = lambda prompt: completion("")
    ask_for(researcher, corpus)
    assert "No summary (%)" in run(researcher)
    figure = reverse("figures", args=[Experiment.objects.get().pk, "svg"])
    assert researcher.get(figure, {"task": "none"}).status_code == 200


def test_the_key_is_nowhere_to_be_read(researcher, corpus, preset, chat_server, caplog):
    chat_server.script = lambda prompt: error(400, f"Bad key {KEY}")
    ask_for(researcher, corpus)
    pages = [
        run(researcher),
        researcher.get("/endpoints/").text,
        researcher.get(f"/endpoints/{Endpoint.objects.get().pk}/").text,
    ]
    pages.append(
        researcher.post("/endpoints/", {"name": "two words", "url": chat_server.url, "key": KEY}).text
    )
    assert "Bad key [key]" in pages[0] and "no spaces" in pages[-1]
    assert chat_server.calls[0]["authorization"] == f"Bearer {KEY}"
    stored = [repr(list(model.objects.values())) for model in apps.get_models()]
    assert not any(KEY in text for text in [*pages, *stored, caplog.text])


def test_only_the_administrator_sets_endpoints_and_says_who_may_use_them(
    researcher, tmp_path, corpus, preset
):
    owner, address = member_client(corpus.project, Role.OWNER), f"/endpoints/{Endpoint.objects.get().pk}/"
    for page in ("/endpoints/", address):
        assert (
            owner.get(page).status_code == owner.forge(page, {"remove": "", "forget": ""}).status_code == 403
        )
    assert "administrator may set" in ask_for(owner, corpus, [], others="chat:tiny,prompts=notes.toml").text
    assert "name it chat:llama3:8b" in ask_for(owner, corpus, [], others="llama3:8b").text
    other = projects.create_project("Other", None)
    theirs, stranger = other.corpora.create(name="theirs"), member_client(other, Role.OWNER)
    theirs.articles.create(key="a", text="Rain fell.")
    assert "no endpoint to call" in ask_for(stranger, theirs, [], others="chat:tiny").text
    researcher.post(address, {"for_everyone": True})
    assert "chat:tiny: 1 call" in ask_for(stranger, theirs, [], others="chat:tiny").text
    endpoints.remove(Endpoint.objects.get())
    assert "has been removed" in stranger.get(Experiment.objects.get().get_absolute_url()).text


def test_a_chat_model_never_moves_unasked_when_its_endpoint_goes(researcher, corpus, preset, chat_server):
    address = f"/endpoints/{Endpoint.objects.get().pk}/"
    assert "1 chat model uses it" in researcher.get(address).text
    researcher.post(address, {"confirmed": True})
    assert "Endpoint gone" in researcher.get(reverse("chat_presets", args=[corpus.pk])).text
    edit = reverse("chat_preset", args=[corpus.pk, preset.pk])
    assert "Choose another place" in researcher.post(edit, {"seed": 1}).text
    assert ChatPreset.objects.get().data == preset.data
    endpoints.add("lab", chat_server.url + "/other")
    assert "one at another address" in ask_for(researcher, corpus).text
    researcher.post(edit, {"seed": 1})
    assert "Tiny: 6 calls" in ask_for(researcher, corpus).text


def test_the_playground_calls_one_and_shows_its_tokens(researcher, corpus, preset):
    play, page = reverse("play", args=[corpus.project_id]), reverse("playground", args=[corpus.pk])
    fields = {
        "article": "Rain fell. It stopped.",
        "systems": ["Tiny"],
        "control": "none",
        "faithfulness": False,
    }
    sent = researcher.fill(play, fields, page=page)
    researcher.forge(play, sent)
    build.run_jobs("play")
    shown = researcher.get(play, {"tab": sent["tab"][0]}).text
    assert "Rain fell." in shown and "Tokens used:" in shown


def test_the_api_gives_the_estimate_until_it_is_given_a_cap(client, user, corpus, preset):
    headers = {"Authorization": f"Bearer {projects.make_token(user.memberships.get(), 'script')}"}

    def start(**more):
        body = json.dumps({"systems": ["Tiny"], "tasks": ["length"], "articles": 2} | more)
        return client.forge(
            f"/api/corpora/{corpus.pk}/experiments", body, content_type="application/json", headers=headers
        )

    assert "Tiny: 10 calls" in start().json()["detail"] and not Experiment.objects.exists()
    assert start(token_cap=50_000).json()["job_id"]
