"""Every researcher's page is walked as each role, and every form on it is sent as it was rendered.

A new page or form is found by following links, so it needs no line here unless it asks for something that
`TYPED` cannot guess.
"""

import io
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import resolve

from annotate.actions import (
    chat_presets,
    endpoints,
    importer,
    judges,
    projects,
    review,
    studies,
    topics,
    work,
    writing,
)
from annotate.actions.experiments import ExperimentPlan, start_experiment
from annotate.actions.releases import start_release
from annotate.actions.training import start_training
from annotate.designs import PRESETS
from annotate.models import ChatPreset, Role
from annotate.models.chat import ChatSettings
from ctrlsum.training import Recipe
from modelsvc import jobs
from modelsvc.models import Job
from tests import build, samples
from tests.drills import as_drills
from tests.pages import PageClient, RenderedForm, kind_of
from tests.site.crowd import recruit

# What a person would type where a field starts empty. Any other required field gets a few words.
TYPED = {
    "form-0-name": "Clarity",
    "form-0-question": "Is it clear?",
    "value": "Ann",
    "note": "A reason.",
    "number": "1",
}
TABLE = f"id,control,value\n{samples.ARTICLES[0]['id']},entity,Ann".encode()
DESIGN = b'name = "From a file"\nsystems = ["alpha", "beta"]\n[rubric]\npreset = "factual"'
CAMPAIGN = b'name = "From a file"\n[draw]\nsource = "imported"'
# The reasons for which this small project may refuse a form that is in itself right.
FAIR_REFUSALS = (
    "A project needs an owner",
    "earlier campaigns left out",
    "no summary in its test split",
    "already has every item",
    "needs the columns item and system",
    "last article",
    "no column named 'system'",
)
# These are files, or belong to participants.
NOT_PAGES = {"join", "write", "rate", "export", "ratings", "release_file", "figure", "table", "figures"}
NOT_PAGES |= {"loss", "coherence", "power", "datasheet", "test_set", "payments", "judge_file"}


@pytest.fixture
def start(tmp_path, user, researcher, chat_server):
    """A project with something in every state that shows a form. Gives the pages that no link leads to."""
    campaign, study = build.campaign(tmp_path, writers_per_article=4), build.study(tmp_path)
    corpus = campaign.corpus
    build.written(campaign)
    build.written(campaign, ("flag", "pass"))
    writing.submit(work.claim(build.writer(campaign)), 1, samples.GOOD)
    Job.objects.filter(kind="check", state="queued").update(state="failed", error="No model.")
    build.rate_all(build.invite(study)[0])
    draft = studies.create_study(corpus, studies.StudyPlan("Draft", PRESETS["quality"], ["alpha", "beta"], 2))
    recruit(researcher, draft.pool)
    review.draw_spot_check(corpus, 0.9, 0.5, 0)
    topics.select(corpus.topic_sets.get(), 0.01, 0.02)
    start_release(corpus)
    start_experiment(corpus, ExperimentPlan(["lead-3", "lexrank"], ["none"], 2))
    build.run_jobs("release", "experiment")
    jobs.cancel(start_training(corpus, "stopped", Recipe()).job)
    settings = ChatSettings("tiny", "lab", endpoints.add("lab", chat_server.url).url)
    chat_presets.save(ChatPreset(project=corpus.project), "Tiny", settings, user)
    start_experiment(corpus, ExperimentPlan(["Tiny"], ["none"], 2))
    judges.create(study, "Waiting", settings, 0, user)
    projects.invite(corpus.project, Role.VIEWER, user)
    upload = importer.receive(corpus.project, user, "more", [("a.csv", io.BytesIO(b"text\nHi"))])
    return [upload.get_absolute_url()]


@dataclass
class Action:
    """One button of one form."""

    page: str
    form: RenderedForm
    button: object
    document: BeautifulSoup

    def __str__(self):
        return f"“{self.button.text.strip() if self.button else 'a change'}” on {self.page}"

    @property
    def is_offered(self):
        """The stylesheet hides a form's buttons on a page that the role can only read."""
        hidden = self.document.select(".read-only") and "permitted" not in self.form.element.get("class", [])
        return not (hidden and self.form.element.find_parent("main"))

    def fields(self, **overrides):
        data = {}
        for control in self.form.controls:
            name, kind = control.get("name"), kind_of(control)
            is_empty = kind in ("text", "textarea") and not (control.get("value") or control.text.strip())
            if name == "file" and self.form.element.select("[name=form][value=DesignFileForm]"):
                data[name] = SimpleUploadedFile("design.toml", DESIGN)
            elif name == "file" and self.form.element.select("[accept='.toml']"):
                data[name] = SimpleUploadedFile("design.toml", CAMPAIGN)
            elif kind == "checkbox" and control.has_attr("required"):
                data[name] = True
            elif name == "writers" and kind == "number":
                data[name] = 1
            elif name == "item_file":
                continue
            elif kind == "file":
                data[name] = SimpleUploadedFile("table.csv", TABLE)
            elif is_empty and (name in TYPED or control.has_attr("required")):
                data[name] = TYPED.get(name, "A few words")
            elif control.has_attr("required") and control.select('option[value=""][selected]'):
                data[name] = control.select("option")[1]["value"]
        if self.form.element.select("[name=systems][value=alpha]"):
            data["systems"] = ["alpha", "beta", "Lead-3"] if "best_worst" in self.page else ["alpha", "beta"]
        if self.form.element.select("[name=target]"):
            data["target"] = "alpha"
        if self.button and self.button.has_attr("name"):
            data[self.button["name"]] = self.button.get("value", "")
        return self.form.filled_with(data | overrides)

    def send(self, client, **overrides):
        headers = {"HX-Request": "true"} if self.form.element.has_attr("hx-post") else {}
        return client.forge(self.form.target, self.fields(**overrides), headers=headers)


def walk(client, addresses):
    """Each page that links lead to, once. Of articles and the like, which are many, it takes the first."""
    waiting, seen = ["/", *addresses], set()
    while waiting:
        address = waiting.pop(0)
        match = resolve(urlsplit(address).path)
        kind = match.url_name if match.url_name in ("article", "system") else urlsplit(address).path
        if kind in seen or match.url_name in NOT_PAGES or match.namespace:
            continue
        seen.add(kind)
        response = client.get(address, follow=True)
        assert response.status_code == 200, f"A link leads to {address}, which gives {response.status_code}."
        if not response["Content-Type"].startswith("text/html"):
            continue
        address, document = (
            response.wsgi_request.get_full_path(),
            BeautifulSoup(response.text, "html.parser"),
        )
        links = [urljoin(address, link["href"]) for link in document.select("a[href]")]
        waiting += [link for link in links if link.startswith("/")]
        yield address, document


def actions_on(address, document):
    """Of forms and buttons that differ only in the row that they name, it takes the first."""
    seen = set()
    for element in document.select("main form"):
        form = RenderedForm(element, document, address)
        if form.target is None or not any(kind_of(control) != "hidden" for control in form.controls):
            continue
        for button in [control for control in form.controls if kind_of(control) == "submit"] or [None]:
            names = tuple(control.get("name") for control in form.controls)
            label = button.text if button and button.get("name") != "value" else ""
            if (key := (resolve(urlsplit(form.target).path).url_name, names, label)) not in seen:
                seen.add(key)
                yield Action(address, form, button, document)


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def complaints(response):
    """What a reply says is wrong with the form."""
    if response.status_code >= 400:
        return [f"{response.status_code}: {BeautifulSoup(response.text, 'html.parser').get_text(' ', True)}"]
    if not response.get("Content-Type", "").startswith("text/html"):
        return []
    document = BeautifulSoup(response.text, "html.parser")
    found = document.select(".errorlist, .notice.error:not(form, [hidden])")
    return [each.get_text(" ", True) for each in found]


def row_counts():
    models = [*apps.get_app_config("annotate").get_models(), Job]
    return {model.__name__: model.objects.count() for model in models if model.__name__ != "HandledRequest"}


def signed_in(role, administrator):
    """Not the site's administrator, who may do more than an owner."""
    member = administrator.memberships.get().project.members.create(
        user=User.objects.create_user(role.label), role=role
    )
    projects.make_token(member, "old")
    client = PageClient()
    client.force_login(member.user)
    return client


def faults_of(action, client):
    """It must be accepted, act once, and neither swallow nor lose a text that is too long."""
    with undone():
        for complaint in complaints(action.send(client)):
            if not any(reason in complaint for reason in FAIR_REFUSALS):
                yield f"{action} is refused: {complaint}"
        if action.form.element.has_attr("hx-post"):
            return
        once = row_counts()
        action.send(client)
        if row_counts() != once:
            yield f"{action} acts twice."
    for control in action.form.controls:
        if control.has_attr("maxlength") and kind_of(control) in ("text", "textarea"):
            text = "x" * (int(control["maxlength"]) + 1)
            with undone():
                response = action.send(client, **{control["name"]: text})
                if response.status_code == 302:
                    response = client.get(response.url, follow=True)
            if not complaints(response) or text not in response.text:
                yield f"{action} says nothing of too long a “{control['name']}”, or loses it."
            return


@pytest.mark.parametrize(
    "role", [Role.VIEWER, *as_drills(Role.REVIEWER, Role.OWNER)], ids=lambda role: role.label
)
def test_every_form_that_a_role_is_offered_works_as_rendered(start, user, role):
    client, faults, sent = signed_in(role, user), [], set()
    for address, document in list(walk(client, start if role == Role.OWNER else [])):
        for action in actions_on(address, document):
            if action.is_offered:
                faults += faults_of(action, client)
                sent.add(resolve(urlsplit(action.form.target).path).url_name)
        withheld = document.select(".read-only main form:is([method=post], [hx-post]):not(.permitted)")
        if withheld and not document.select(".role-note"):
            faults.append(f"{address} has a form that this role cannot send, and no word on roles.")
    assert not faults, "\n".join(faults)
    assert sent >= {"home", "tokens"}
    if role >= Role.REVIEWER:
        assert sent >= {"summary", "writer", "samples", "play", "retry_checks"}
    if role == Role.OWNER:
        assert sent >= {"new_study", "campaigns", "releases", "topic", "policy", "import", "terms", "job"}
