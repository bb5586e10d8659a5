"""Nobody's unsent text is overwritten or dropped without a word. The browser tests cover the script."""

import json

import pytest
from django.db import transaction
from django.urls import reverse
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from annotate.actions import drafts, rating, work
from annotate.designs.draft import MAX_KEPT, Edit, Save
from annotate.models import Answer, Lease, Summary
from tests import build
from tests.samples import GOOD

BOXES = ("summary1", "summary2")


@pytest.fixture
def lease(tmp_path):
    return work.claim(build.writer(build.campaign(tmp_path)))


def url(lease, name="task"):
    return reverse(name, args=[lease.enrolment.key, lease.pk])


def save(client, lease, window, sequence, base, route="task_draft", **texts):
    fields = {"number": 1, "window": window, "sequence": sequence}
    return client.forge(url(lease, route), fields | texts | {"bases": json.dumps(dict.fromkeys(texts, base))})


def test_two_windows_may_each_write_one_box(client, lease):
    save(client, lease, "two", 1, 0, summary2="From two.")
    reply = save(client, lease, "one", 9, 0, summary1="From one.").json()
    assert reply["fields"] == {"summary1": "From one.", "summary2": "From two."} and not reply["kept"]


def test_two_texts_for_one_box_are_both_kept(client, lease):
    save(client, lease, "two", 1, 0, summary1="From two.")
    save(client, lease, "one", 8, 0, summary1="From o")
    reply = save(client, lease, "one", 9, 0, summary1="From one.").json()
    assert reply["fields"] == {"summary1": "From two."}
    assert [version["text"] for version in reply["kept"]] == ["From one."]
    page = client.get(url(lease)).text
    assert "From one." in page and "From two." in page


def test_a_window_that_missed_a_reply_does_not_conflict_with_itself(client, lease):
    save(client, lease, "one", 1, 0, summary1="A")
    assert save(client, lease, "one", 3, 0, summary1="A bit more").json()["kept"] == []
    delayed = save(client, lease, "one", 2, 0, summary1="A bit").json()
    assert not delayed["saved"] and delayed["fields"] == {"summary1": "A bit more"}


def test_a_save_that_names_no_base_cannot_replace_a_pages_text(client, lease):
    save(client, lease, "one", 1, 0, summary1="From the page.")
    reply = client.forge(url(lease, "task_draft"), {"number": 1, "revision": 50, "summary1": ""})
    assert not reply.json()["saved"] and "From the page." in client.get(url(lease)).text


def test_a_submit_waits_until_the_writer_has_seen_the_other_windows_text(client, lease):
    tab, texts = client.get(url(lease)), dict(zip(BOXES, GOOD, strict=True))
    save(client, lease, "two", 1, 0, summary2="From two.")
    page = client.post(url(lease), texts, page=tab)
    assert "Nothing was sent yet" in page.text and "From two." in page.text and not Answer.objects.exists()
    client.post(url(lease), page=page)
    assert [summary.text for summary in Summary.objects.all()] == GOOD


def test_text_saved_after_another_window_has_submitted_is_shown_as_unsent(client, lease):
    fields = client.fill(url(lease), dict(zip(BOXES, GOOD, strict=True)))
    client.forge(url(lease), fields | {"window": "one", "sequence": 5})
    save(client, lease, "one", 4, 0, summary1="Delayed half of the answer")
    assert save(client, lease, "two", 1, 0, summary2="From two.").json()["already_sent"]
    page = client.get(url(lease)).text
    assert "which was not sent" in page and "From two." in page and "Delayed half" not in page


def test_skipping_asks_before_it_leaves_text_behind(client, lease):
    page = client.post(url(lease), {"skip": "", "summary1": "Half a thought"})
    assert "leave your text behind?" in page.text and Lease.objects.get().state == "open"
    client.post(url(lease), {"leave": ""}, page=page)
    assert Lease.objects.get().state == "released"
    assert "Half a thought" in client.get(url(lease)).text


def test_a_raters_submit_does_not_drop_a_comment_from_another_window(client, tmp_path):
    (rater,) = build.invite(build.study(tmp_path))
    lease = rating.next_lease(rater)
    tab, scores = client.get(rater.get_absolute_url()), build.any_answers(build.sheet(lease))
    save(client, lease, "two", 1, 0, "answer_draft", comment="The source is cut")
    page = client.post(url(lease, "answer"), scores, page=tab)
    assert "Nothing was sent yet" in page.text and "The source is cut" in page.text
    assert client.post(url(lease, "answer"), page=page).status_code == 302
    assert Answer.objects.get().payload["answers"] == scores


@pytest.mark.parametrize("bases", ["[", "[]", "[" * 100_000, '{"summary1": 0}'])
def test_a_save_that_is_unreadable_or_too_long_is_refused_in_words(client, lease, bases):
    fields = {"number": 1, "window": "one", "sequence": 1, "bases": bases, "summary1": "x" * 30_000}
    reply = client.forge(url(lease, "task_draft"), fields)
    assert reply.status_code == 422 and reply.json()["problem"] and Lease.objects.get().draft == {}


def test_the_versions_of_one_draft_are_limited(client, lease):
    replies = [save(client, lease, f"w{n}", 1, 0, summary1=f"Text {n}") for n in range(MAX_KEPT + 2)]
    assert [reply.status_code for reply in replies[-2:]] == [200, 422]


class Window:
    """What one tab knows. It types by adding a word to what its box shows."""

    def __init__(self, name, draft):
        self.name, self.sequence, self.edits, self.discards = name, 0, {}, []
        self.look(draft)

    def look(self, draft):
        self.seen = draft
        self.edits = {box: edit for box, edit in self.edits.items() if edit.text != draft.fields.get(box)}

    def type(self, box, word):
        edit = self.edits.get(box) or Edit(self.seen.fields.get(box, ""), self.seen.revision)
        self.edits[box] = Edit(f"{edit.text} {word}", edit.base)
        self.sequence += 1

    def save(self):
        return Save(self.name, self.sequence, dict(self.edits), list(self.discards))


def test_any_history_of_tabs_and_lost_messages_keeps_every_word(lease):
    tabs, boxes = st.integers(0, 2), st.sampled_from(BOXES)

    class Tabs(RuleBasedStateMachine):
        """A word that has reached the server stays there, unless someone saw it and chose to drop it."""

        def __init__(self):
            super().__init__()
            self.savepoint = transaction.savepoint()
            self.words, self.delayed, self.delivered, self.dropped = 0, [], set(), set()
            self.windows = [Window(f"first {n}", self.stored()) for n in range(3)]

        def teardown(self):
            transaction.savepoint_rollback(self.savepoint)

        def stored(self):
            return drafts.of(Lease.objects.get())

        def deliver(self, save):
            self.delivered |= {word for edit in save.edits.values() for word in edit.text.split()}
            return drafts.save(lease, 1, save).draft

        @rule(tab=tabs, box=boxes, network=st.sampled_from(["fine", "offline", "reply lost", "delayed"]))
        def type(self, tab, box, network):
            self.words += 1
            window = self.windows[tab]
            window.type(box, f"word{self.words}")
            if network == "fine":
                window.look(self.deliver(window.save()))
            elif network == "reply lost":
                self.deliver(window.save())
            elif network == "delayed":
                self.delayed.append(window.save())

        @rule(tab=tabs)
        def reconnect(self, tab):
            self.windows[tab].look(self.deliver(self.windows[tab].save()))

        @rule(newest=st.booleans())
        def a_delayed_save_arrives(self, newest):
            if self.delayed:
                self.deliver(self.delayed.pop(-1 if newest else 0))

        @rule(tab=tabs)
        def reload(self, tab):
            self.delayed.append(self.windows[tab].save())
            self.words += 1
            self.windows[tab] = Window(f"later {self.words}", self.stored())

        @rule(tab=tabs, box=boxes)
        def keep_mine(self, tab, box):
            window = self.windows[tab]
            if box in window.edits:
                others = [each.text for each in window.seen.kept if each.window != window.name]
                others.append(window.seen.fields.get(box, ""))
                self.dropped |= {word for text in others for word in text.split()}
                window.discards = [(box, text) for text in others]
                window.edits[box] = Edit(window.edits[box].text, window.seen.revision)
                window.sequence += 1
                window.look(self.deliver(window.save()))
                window.discards = []

        @invariant()
        def nothing_is_lost(self):
            draft = self.stored()
            texts = [*draft.fields.values(), *(version.text for version in draft.kept)]
            assert self.delivered - self.dropped <= {word for text in texts for word in text.split()}

    run_state_machine_as_test(Tabs, settings=settings(max_examples=40, stateful_step_count=30))
