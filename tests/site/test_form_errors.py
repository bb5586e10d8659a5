"""Forms refuse what makes no sense, say why, and keep what was typed."""

import re

import pytest
from bs4 import BeautifulSoup
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from annotate.actions import playground
from annotate.forms.writing import NoteForm
from annotate.models import Corpus, Role, Study, Topic
from ctrlsum.checks import POLICIES
from ctrlsum.checks.catalogue import CHECK_KINDS
from modelsvc.models import Job
from tests import build
from tests.pages import PageClient

HTMX = {"HX-Request": "true"}


@pytest.fixture
def corpus(tmp_path, user):
    return build.campaign(tmp_path).corpus


def signed_in(corpus, role):
    client = PageClient()
    client.force_login(corpus.project.members.create(user=User.objects.create_user("other"), role=role).user)
    return client


def test_a_study_takes_its_own_criteria_and_keeps_them_through_an_error(researcher, tmp_path):
    url = reverse("new_study", args=[build.study(tmp_path).corpus_id, "custom"])
    typed = {"systems": ["alpha", "beta"], "instructions": "Be fair."}
    typed |= {"form-0-name": "Clarity", "form-0-question": "Is it clear?", "form-0-anchors": "No\nSo-so\nYes"}
    refused = researcher.post(url, typed | {"form-1-name": "Truth"})
    assert "A criterion is incomplete" in refused.text and Study.objects.count() == 1
    researcher.post(url, {"form-1-question": "Is it true?"}, page=refused)
    assert [(c.name, c.question, c.scale, c.anchors) for c in Study.objects.latest("pk").design.criteria] == [
        ("Clarity", "Is it clear?", "ordinal", ("No", "So-so", "Yes")),
        ("Truth", "Is it true?", "binary", ()),
    ]


def test_own_criteria_need_different_names_and_can_each_have_a_screen(researcher, tmp_path):
    url = reverse("new_study", args=[build.study(tmp_path).corpus_id, "custom"])
    typed = {"systems": ["alpha"], "instructions": "Be fair.", "separate": True}
    typed |= {"form-0-name": "Clarity", "form-0-question": "Clear?", "form-1-question": "True?"}
    refused = researcher.post(url, typed | {"form-1-name": "clarity"})
    assert "a different name" in refused.text
    researcher.post(url, {"form-1-name": "Truth"}, page=refused)
    pages = Study.objects.latest("pk").design.pages
    assert [[criterion.name for criterion in page.criteria] for page in pages] == [["Clarity"], ["Truth"]]


@given(breaks=st.integers(0, 1990), length=st.integers(1998, 2002))
def test_a_line_break_counts_as_one_character(breaks, length):
    typed = "a" + "\n" * breaks + "b" * (length - breaks - 1)
    form = NoteForm({"note": typed.replace("\n", "\r\n")})
    assert form.is_valid() == (length <= 2000)
    assert form.errors or form.cleaned_data["note"] == typed


def upload(client, name, text):
    return client.post(
        "/", {"form": "NewCorpusForm", "name": name, "file": SimpleUploadedFile("a.csv", b"article\n" + text)}
    )


@pytest.mark.parametrize("name", ["news", " News "])
def test_a_new_corpus_cannot_take_a_name_in_use(researcher, corpus, name):
    page = upload(researcher, name, b"Another article.").text
    assert "already has a corpus named" in page and "Choose the file again" in page
    assert not corpus.project.imports.exists()


def test_a_name_taken_during_the_preview_is_refused_too(researcher):
    first, second = upload(researcher, "twin", b"One.").url, upload(researcher, "twin", b"Two.").url
    researcher.post(first)
    assert "already has a corpus named" in researcher.post(second).text
    assert [article.text for article in Corpus.objects.get().articles.all()] == ["One."]


def test_a_selection_of_no_article_is_refused(researcher, corpus):
    url = corpus.topic_sets.get().get_absolute_url()
    page = researcher.post(url, {"each": 0.9, "together": 1}).text
    assert "nothing was selected" in page and 'id="qualifying">0<' in page
    assert Corpus.objects.get().topic_set is None


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ({"reuse_flag_at": 90}, "Use at most 1,"),
        ({"topic_fail_at": -5}, "Use more than 0"),
        ({"entities_flag_at": 90}, "less than the threshold for failing"),
        ({"topic_on_flag": "reject", "topic_on_fail": "accept"}, "more kindly than a flag"),
    ],
)
def test_a_policy_that_makes_no_sense_is_refused(researcher, corpus, typed, complaint):
    page = researcher.post(reverse("policy", args=[corpus.pk]), typed | {"apply": ""}).text
    assert complaint in page and not Corpus.objects.get().policy


def test_our_own_policies_make_sense():
    for policy in POLICIES.values():
        for name, rule in policy.rules.items():
            assert not rule.problems(CHECK_KINDS[name].highest_threshold)


def test_dropping_topics_moves_none_to_another_page(researcher, corpus):
    topic_set = corpus.topic_sets.get()
    Topic.objects.bulk_create(
        Topic(topic_set=topic_set, number=100 + n, words=["a"], phrases="a", npmi=n / 100) for n in range(45)
    )
    shown = []
    for number in (1, 2, 3):
        page = researcher.get(topic_set.get_absolute_url(), {"page": number})
        addresses = re.findall(r'hx-post="(/topics/\d+/)"', page.text)
        for address in addresses[:5]:
            assert researcher.post(address, {"kept": False}, page=page).text.startswith("Saved")
        shown += addresses
    assert sorted(shown) == sorted(reverse("topic", args=[topic.pk]) for topic in topic_set.topics.all())


def test_htmx_is_told_the_true_cause_in_a_sentence(researcher, corpus):
    url = reverse("topic", args=[Topic.objects.first().pk])
    fields = researcher.fill(url, page=corpus.topic_sets.get().get_absolute_url())

    def reply(client, data):
        response = client.forge(url, data, headers=HTMX)
        assert response["Content-Type"].startswith("text/plain")
        return f"{response.status_code} {response.text}"

    assert reply(researcher, fields | {"phrases": ""}) == "400 Phrases: This field is required."
    assert reply(signed_in(corpus, Role.VIEWER), {}).startswith(
        "403 This needs the owner role, and you are a viewer"
    )
    assert reply(PageClient(), {}) == "401 You are no longer signed in."
    assert reply(PageClient(), fields).startswith("403 Your browser did not send this site’s cookie")
    assert reply(researcher, fields | {"csrfmiddlewaretoken": "a" * 64}).startswith(
        "403 The form is out of date"
    )


def test_a_form_sent_after_the_session_ended_says_so_and_leads_back_to_its_page(researcher, corpus):
    campaign = corpus.campaigns.get()
    url, page = reverse("pool", args=[campaign.pool_id]), campaign.get_absolute_url()
    fields = researcher.fill(url, page=page)
    researcher.session.delete()
    response = researcher.forge(url, fields, headers={"Referer": f"http://testserver{page}"}, follow=True)
    assert "that form was not stored" in response.text
    assert response.redirect_chain == [(f"/sign-in/?next={page}", 302)]


def test_a_viewers_playground_is_disabled_and_names_the_role(corpus):
    page = signed_in(corpus, Role.VIEWER).get(reverse("playground", args=[corpus.pk]))
    document = BeautifulSoup(page.content, "html.parser")
    assert "needs the reviewer role" in document.select_one(".role-note").text
    assert document.select("main button") == document.select("fieldset[disabled] button")


def test_a_reviewers_new_pilot_says_who_can_open_it(corpus):
    build.written(corpus.campaigns.get())
    reviewer = signed_in(corpus, Role.REVIEWER)
    page = reviewer.post(reverse("samples", args=[corpus.pk]), {"form": "PilotForm"}, follow=True).text
    assert "Ask an owner to invite its experts" in page and "you are a reviewer" in page


def play(client, corpus, article, tab=None):
    """Ask from a tab, a new one by default. Gives the address that its panel then polls."""
    tab = tab or client.get(reverse("playground", args=[corpus.pk]))
    data = {"article": article, "systems": ["lead-3"], "control": "none"}
    panel = client.post(reverse("play", args=[corpus.project_id]), data, page=tab, headers=HTMX)
    return BeautifulSoup(panel.content, "html.parser").select_one("[hx-get]")["hx-get"]


def test_two_playground_tabs_each_get_their_own_summary(researcher, corpus):
    polls = {text: play(researcher, corpus, text) for text in ("The bridge shut.", "The school opened.")}
    build.run_jobs("play")
    for text, poll in polls.items():
        panel = BeautifulSoup(researcher.get(poll).content, "html.parser")
        assert [summary.text for summary in panel.select(".prose")] == [text]


def test_a_duplicated_playground_tab_never_shows_the_others_summary(researcher, corpus):
    tab = researcher.get(reverse("playground", args=[corpus.pk]))
    first, _ = (play(researcher, corpus, text, tab) for text in ("The bridge shut.", "The school opened."))
    assert "another tab has taken" in researcher.get(first, headers=HTMX).text


def test_the_playground_keeps_the_text_of_a_few_tabs_only(researcher, corpus, monkeypatch):
    monkeypatch.setattr(playground, "MAX_TABS", 2)
    for text in ("One.", "Two.", "Three."):
        play(researcher, corpus, text)
    assert sorted(job.params["article"] for job in Job.objects.filter(kind="play")) == ["Three.", "Two."]
