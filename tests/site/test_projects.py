"""Every route, as each role and as a stranger."""

import io
import json
import re

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse

from annotate.actions import endpoints, importer, judges, projects, review
from annotate.actions.experiments import ExperimentPlan, start_experiment
from annotate.actions.releases import start_release
from annotate.actions.training import start_training
from annotate.api.routes import api
from annotate.config.urls import urlpatterns
from annotate.models import Article, Corpus, Event, Member, Role, Summary, Topic, Training
from annotate.models.chat import ChatSettings
from ctrlsum.training import Recipe
from modelsvc import jobs
from modelsvc.models import Job
from tests import build, samples
from tests.pages import PageClient

# Every route by name. One that is missing here fails the walk.
ANYONE = "health setup sign_in sign_out invitation"
BY_LINK = "join write task task_draft rate practice spreadsheet answer answer_draft sent correct"
SIGNED_IN = "home status planner power endpoints endpoint"
DELETING = """delete_corpus delete_topic_set delete_campaign delete_system delete_training delete_experiment
    delete_study"""
READ_AND_WRITE = {
    (Role.VIEWER, Role.VIEWER): "tokens",
    (Role.VIEWER, Role.REVIEWER): "writer summary samples playground entities play retry_checks",
    (Role.OWNER, Role.OWNER): DELETING
    + """ study_links import erasure crowd terms payments
        edit_study exercise right_answers""",
    (Role.VIEWER, Role.OWNER): """evaluate corpus_raters corpus_results
        campaign_articles campaign_file edit_campaign manage_campaign campaign_task manage_study
        project erase corpus jobs job articles article topics coherence topic_set
        selection topic campaigns campaign pool summaries queue export report policy spot_check releases
        release release_file trainings training loss experiment figures systems system studies new_study study
        study_design design_file
        preview rater results figure table disagreements marks ratings test_set datasheet
        choices preferences chat_presets chat_preset judges judge judge_answers judge_file
        study_more study_broken aspects aspect campaign_chat policy_effect""",
}
NEEDS = {name: roles for roles, names in READ_AND_WRITE.items() for name in names.split()}
API = """list_corpora start_import get_job change_job train start_experiment experiment_results list_studies
    study_results export list_releases release release_file create_study get_study open_study close_study
    study_design invite_raters study_links list_campaigns create_campaign get_campaign open_campaign
    close_campaign campaign_design invite_writers campaign_links study_choices study_preferences
    start_judge list_judges judge_report judge_answers"""
# What the calls take that do not take a name alone.
API_BODIES = {
    "start_judge": {"model": "instruct"},
    "create_study": {"preset": "quality", "systems": ["alpha", "beta"]},
    "invite_raters": {"names": ["Ann"]},
    "create_campaign": {"design": 'name = "Second"\n[draw]\nsource = "imported"'},
    "invite_writers": {"names": ["Ann"]},
}
WORDS = {
    "extension": "csv",
    "name": "newts.csv",
    "key": "control",
    "table": "summaries",
    "format": "jsonl",
    "action": "cancel",
}


@pytest.fixture
def rows(tmp_path, user):
    """The id of one row for each kind of address, all in the first project."""
    campaign, study = build.campaign(tmp_path), build.study(tmp_path)
    corpus, (rater,) = campaign.corpus, build.invite(study)
    rows = {"corpora": corpus, "projects": corpus.project, "campaigns": campaign, "pools": campaign.pool}
    rows |= {"writers": build.written(campaign).lease.enrolment, "raters": rater, "participants": rater}
    rows |= {"articles": Article.objects.first(), "summaries": Summary.objects.first(), "studies": study}
    rows |= {
        "topics": Topic.objects.first(),
        "topic-models": corpus.topic_sets.get(),
        "jobs": Job.objects.first(),
        "tasks": campaign.tasks.first(),
    }
    rows |= {"spot-checks": review.draw_spot_check(corpus, 0.9, 0.5, 0), "systems": corpus.systems.first()}
    rows |= {"releases": start_release(corpus), "trainings": start_training(corpus, "mine", Recipe())}
    rows |= {"experiments": start_experiment(corpus, ExperimentPlan(["lead-3"], ["none"], 1))}
    rows |= {"imports": importer.receive(corpus.project, user, "news", [("a.csv", io.BytesIO(b"text\nHi"))])}
    rows |= {"judges": judges.create(study, "J", ChatSettings("tiny"), 0, user)}
    rows |= {"endpoints": endpoints.add("lab", "http://127.0.0.1:9/v1")}
    build.run_jobs("release", "experiment")
    return {kind: row.pk for kind, row in rows.items()}


def person(project, role):
    user = User.objects.create_user(f"{project.name} {role}")
    member, client = project.members.create(user=user, role=role), PageClient()
    client.force_login(user)
    return client, {"Authorization": f"Bearer {projects.make_token(member, 'walk')}"}


def filled(route, rows):
    route = re.sub("<id:(preset|aspect|erasure)_id>", "1", route)
    route = re.sub(r"<id:pk>|\{id\}", lambda _: str(rows[route.split("/")[0]]), route)
    return re.sub(r"<(?:slug|str):(\w+)>|\{(\w+)\}", lambda m: WORDS.get(m[1] or m[2], "x"), route).replace(
        "/newts.csv.", "/x."
    )


def status(client, method, url, **options):
    client.handler.enforce_csrf_checks = False
    with transaction.atomic():
        response = client.generic(method, url, **options)
        transaction.set_rollback(True)
    return response


def test_every_page_for_every_role(rows, user):
    routes = {route.name: str(route.pattern) for route in urlpatterns if str(route.pattern) != "api/"}
    assert sorted(routes) == sorted([*f"{ANYONE} {BY_LINK} {SIGNED_IN}".split(), *NEEDS])
    assert all("<link:" in routes[name] for name in BY_LINK.split())
    members = {role: person(user.memberships.get().project, role)[0] for role in Role}
    outsider, _ = person(projects.create_project("Other", None), Role.OWNER)
    participant = PageClient()
    participant.post(reverse("join", args=[Corpus.objects.get().campaigns.get().pool.key]))
    for name in [*SIGNED_IN.split(), *NEEDS]:
        url = "/" + filled(routes[name], rows)
        for method, needed in zip(("GET", "POST"), NEEDS.get(name, (None, None)), strict=True):
            assert status(participant, method, url).url.startswith("/sign-in/"), url
            assert not needed or status(outsider, method, url).status_code == 404, url
            for role, client in members.items() if needed else ():
                response = status(client, method, url)
                assert (response.status_code == 403) == (role < needed), (method, url, role)
                assert role == Role.OWNER or not re.search(
                    rb"/(join|rate|write)/\w{16}", response.getvalue()
                ), url
    assert "news" not in outsider.get("/").text


def test_every_api_route_for_every_role(rows, user, client):
    routes = [
        (m.upper(), path, each)
        for path, methods in api.get_openapi_schema()["paths"].items()
        for m, each in methods.items()
    ]
    assert sorted(each["operationId"].partition("routes_")[2] for *_, each in routes) == sorted(API.split())
    members = {role: person(user.memberships.get().project, role) for role in Role}
    _, outsider = person(projects.create_project("Other", None), Role.OWNER)
    for method, path, call in routes:
        data = API_BODIES.get(call["operationId"].partition("routes_")[2], {"name": "new"})
        body = {"data": json.dumps(data), "content_type": "application/json"}
        url = "/api/" + filled(path.removeprefix("/api/"), rows)
        assert status(members[Role.OWNER][0], method, url).status_code == 401, url
        assert (
            "{id}" not in path or status(client, method, url, headers=outsider, **body).status_code == 404
        ), url
        for role, (_, token) in members.items():
            for_owners = method != "GET" or path.endswith("/links")
            wanted = 403 if for_owners and role < Role.OWNER else 422 if path == "/api/imports" else 200
            assert status(client, method, url, headers=token, **body).status_code == wanted, (url, role)
    assert client.get("/api/corpora", headers=outsider).json() == []
    assert client.get("/api/docs").status_code == 200


def test_only_an_owners_token_reads_a_prolific_job(tmp_path, user, client):
    pool = build.study(tmp_path).pool
    url = f"/api/jobs/{jobs.enqueue('sync', title='Sync', scope=f'pool:{pool.pk}').pk}"
    statuses = [client.get(url, headers=person(pool.project, role)[1]).status_code for role in Role]
    assert statuses == [403, 403, 200]


def test_an_invitation_works_once_and_a_project_keeps_an_owner(researcher, user, client):
    url = user.memberships.get().project.get_absolute_url()
    (link,) = re.findall(
        r"/invitation/[\w-]+/", researcher.post(url, {"form": "InvitationForm", "role": 2}).text
    )
    account = {"username": "second", "password1": "a long pass 42", "password2": "a long pass 42"}
    client.post(link, account)
    assert PageClient().forge(link, account | {"username": "third"}).status_code == 404
    second = Member.objects.get(user__username="second", role=Role.REVIEWER)
    token = {"Authorization": f"Bearer {projects.make_token(second, 'mine')}"}
    assert researcher.post(url, {"member": user.memberships.get().pk, "role": 1}).status_code == 400
    researcher.post(url, {"member": second.pk, "role": 0})
    assert (client.get(url).status_code, client.get("/api/corpora", headers=token).status_code) == (404, 401)
    assert Event.objects.last().note == "second: removed"


def test_names_models_and_folders_do_not_cross_projects(rows, tmp_path):
    other = projects.create_project("Other", None)
    client, _ = person(other, Role.OWNER)
    with samples.articles_file(tmp_path, 2).open("rb") as file:
        preview = client.post(
            "/", {"form": "NewCorpusForm", "name": "news", "project": other.pk, "file": file}
        ).url
    client.post(preview, {"form": "MappingForm", "id": "id", "article": "article", "reference": "reference"})
    theirs = other.corpora.get(name="news")
    assert (
        theirs.articles.count() == 2
        and start_training(theirs, "mine", Recipe())
        and Training.objects.count() == 2
    )
    data = {
        "form": "ExperimentForm",
        "tasks": ["none"],
        "articles": 1,
        "seed": 0,
        "others": f"default:{tmp_path}",
    }
    assert "is not a hub name" in client.post(reverse("systems", args=[theirs.pk]), data).text
    assert (
        client.forge(reverse("topics", args=[theirs.pk]), {"form": "LoadForm", "folder": "/"}).status_code
        == 400
    )
