"""Signs of a chatbot go to the reviewer, and outlast a revision."""

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from annotate.actions import campaign_edits, endpoints, review
from annotate.formats.typing_notes import read_note, write_note
from annotate.models import Summary
from annotate.queries.check_effects import stops
from ctrlsum.checks import Typing
from modelsvc import runner
from modelsvc.models import Job
from tests import build
from tests.chat import completion
from tests.pages import NotOnThePage
from tests.samples import ARTICLES, GOOD
from tests.site import own

TYPED = "400,0,120,0;10:40 60:200"


@pytest.fixture
def corpus(tmp_path):
    return own.corpus_of(tmp_path)


def send(client, lease, first=GOOD[0], typing=TYPED):
    lease.refresh_from_db()
    fields = {"summary1": first, "summary2": GOOD[1], "typing1": typing, "typing2": typing and TYPED}
    client.forge(own.page_of(lease), {"number": lease.answer_count + 1, **fields})


def latest():
    return list(Summary.objects.filter(submission__current=True))


def test_certainly_is_kept_from_the_writer_and_outlasts_its_deletion(corpus, client, researcher):
    lease = own.lease_in(own.campaign(corpus))
    send(client, lease, f"Certainly! {GOOD[0]}")
    build.run_jobs("check")
    for address in (own.page_of(lease), own.page_of(lease) + "?revise"):
        page = client.get(address).text
        assert "A person will read this over" in page
        assert "<mark" not in page and "chatbot" not in page.lower() and "revise it first" not in page
    send(client, lease)
    build.run_jobs("check")
    assert [summary.verdict for summary in latest()] == ["review", "review"]
    page = researcher.get(latest()[0].get_absolute_url()).text
    assert "a version that the writer has since revised" in page and "<mark>Certainly!</mark>" in page
    beside_it = researcher.get(latest()[1].get_absolute_url()).text
    assert (
        "an earlier version of another of the writer’s summaries" in beside_it and "“Certainly!”" in beside_it
    )


def test_a_policy_cannot_say_that_a_sign_rejects(corpus, researcher):
    address = reverse("policy", args=[corpus.pk])
    with pytest.raises(NotOnThePage):
        researcher.post(address, {"form": "PolicyForm", "apply": "", "chatbot_on_flag": "reject"})
    researcher.post(address, {"form": "PolicyForm", "apply": "", "copy_on_flag": "reject"})
    corpus.refresh_from_db()
    assert corpus.policy["rules"]["copy"]["on_flag"] == "reject"


def test_a_revision_that_overtakes_the_check_of_its_first_version_is_still_held(corpus, client):
    lease = own.lease_in(own.campaign(corpus))
    send(client, lease, f"Certainly! {GOOD[0]}")
    send(client, lease)
    for job in Job.objects.filter(kind="check").order_by("-pk"):
        runner.execute(job.pk)
    assert [summary.verdict for summary in latest()] == ["review", "review"]


@pytest.mark.parametrize(
    ("forbid_pasting", "typing", "verdict"),
    [
        (False, "", "accept"),
        (True, TYPED, "accept"),
        (True, "", "review"),
        (True, "400,0,120,350;", "review"),
    ],
)
def test_where_pasting_is_forbidden_a_try_or_a_missing_record_is_read(
    corpus, client, forbid_pasting, typing, verdict
):
    send(client, own.lease_in(own.campaign(corpus, forbid_pasting=forbid_pasting)), typing=typing)
    build.run_jobs("check")
    assert latest()[0].verdict == verdict


@pytest.mark.parametrize("record_growth", [True, False])
def test_growth_is_kept_and_shown_only_where_writers_were_told(corpus, client, researcher, record_growth):
    campaign = own.campaign(corpus, record_growth=record_growth)
    told = "how it grew" in client.get(reverse("join", args=[campaign.pool.key])).text
    lease = own.lease_in(campaign)
    send(client, lease)
    kept = bool(latest()[0].typing["growth"]) or "60:200" in str(lease.answers.get().payload)
    shown = "<polyline" in researcher.get(latest()[0].get_absolute_url()).text
    assert told == kept == shown == record_growth


def test_text_close_to_the_chat_models_is_held_even_if_it_was_accepted_before(
    corpus, client, researcher, chat_server, user
):
    campaign = own.campaign(corpus, writers_per_article=2, articles=1, seed=1)
    assert campaign.tasks.get().article.key == ARTICLES[0]["id"]
    send(client, own.lease_in(campaign))
    build.run_jobs("check")
    first, second = latest()
    review.decide(second, user, accept=True)
    assert first.verdict == "accept"

    endpoints.add("local", chat_server.url)
    chat_server.script = lambda prompt: completion(GOOD[0] if "Topic: the flooding" in prompt else "No idea.")
    preset = {"form": "ChatPresetForm", "name": "Tiny", "model": "tiny"}
    researcher.post(reverse("chat_presets", args=[corpus.pk]), preset)
    page = reverse("campaign_chat", args=[campaign.pk])
    researcher.post(page, {"form": "ChatChoiceForm", "model": "Tiny"})
    build.run_jobs("chat_texts")
    assert not chat_server.calls and "Tiny: 2 calls" in researcher.get(page).text
    researcher.post(page, {"form": "CapForm", "cap": 50_000})
    build.run_jobs("chat_texts")
    assert not any(text in prompt for text in GOOD for prompt in chat_server.prompts)
    assert [summary.verdict for summary in latest()] == ["review", "accept"]
    assert "What Tiny wrote for the same task" in researcher.get(first.get_absolute_url()).text

    send(client, own.lease_in(campaign), GOOD[0].replace(".", ", they say.", 1))
    build.run_jobs("check")
    assert latest()[2].checks.get(name="chatbot", current=True).outcome == "flag"
    campaign_edits.extend(campaign, campaign_edits.More(articles=1), user)
    build.run_jobs("chat_texts")
    assert len(chat_server.calls) == 4 and not campaign.tasks.filter(chat_texts__isnull=True).exists()


def test_the_campaigns_page_counts_what_each_check_stops_and_what_reviewers_overrule(
    corpus, client, researcher, user
):
    campaign = own.campaign(corpus)
    lease = own.lease_in(campaign)
    send(client, lease, GOOD[0].split(". ")[0] + ".")
    build.run_jobs("check")
    send(client, lease, f"Certainly! {GOOD[0]}")
    build.run_jobs("check")
    review.decide(latest()[0], user, accept=True)
    review.decide(latest()[1], user, accept=True)
    review.decide(latest()[1], user, accept=False)
    found = {
        each.name: (each.judged, each.held, each.rejected, each.reviewed, each.overruled)
        for each in stops(campaign)
    }
    assert (found["length"], found["chatbot"]) == ((4, 0, 1, 0, 0), (4, 2, 0, 2, 1))
    assert "1 of 2 read (50%)" in " ".join(researcher.get(campaign.get_absolute_url()).text.split())

    form = researcher.get(reverse("policy", args=[corpus.pk])).context["form"]
    fields = {field.name: field.value() for field in form if field.value() not in (None, False)}

    def tried(**changes):
        return researcher.get(reverse("policy_effect", args=[corpus.pk]), fields | changes)

    assert "hold 2 for review and reject 1" in tried().text
    assert "hold 2 for review and reject 0" in tried(length_fail_at=3).text
    assert "would accept 1 that reviewers rejected" in tried(chatbot_flag_at="").text
    assert "chatbot: Use at most 1" in tried(chatbot_flag_at=7).text


counts = st.integers(0, 10**8 - 1)


@given(st.builds(Typing, counts, counts, counts, counts, st.lists(st.tuples(counts, counts)).map(tuple)))
def test_a_typing_note_reads_back_as_it_was(typing):
    assert read_note(write_note(typing)) == typing


@given(st.text("0123456789,;: -x", max_size=30))
def test_an_odd_typing_note_is_no_error(note):
    typing = read_note(note)
    assert typing is None or read_note(write_note(typing)) == typing
