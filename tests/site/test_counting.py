"""One rule says whether an answer counts. Pay, closing and reopening never change it."""

from collections import Counter
from contextlib import suppress

import pytest
from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from annotate.actions import (
    additions,
    broken_items,
    corrections,
    counting,
    erasure,
    raters,
    rating,
    review,
    studies,
    work,
    writing,
)
from annotate.designs import PRESETS
from annotate.errors import Refused
from annotate.models import Answer, Enrolment, Lease, Screen, Slot
from annotate.queries.offers import LEAD, WRITERS
from annotate.queries.ratings import counted, raw_rows
from annotate.queries.summaries import accepted
from annotate.queries.work import progress
from tests import build
from tests.drills import as_drills


def counted_raters(study):
    return {each.lease.enrolment for each in counted(study)}


def statuses(study):
    return {row["status"] for row in raw_rows(study, everything=True)}


def answer(lease):
    lease = Lease.objects.get(pk=lease.pk)
    return rating.submit(lease, build.sheet(lease), build.any_answers(build.sheet(lease)))


def test_reinstating_someone_who_left_does_not_bring_their_work_back(tmp_path, user):
    study = build.study(tmp_path)
    (rater,) = build.invite(study)
    build.rate(rater)
    counting.leave(rater)
    raters.set_excluded(rater, user, True, "")
    raters.set_excluded(rater, user, False, "")
    assert statuses(study) == {"left"} and not study.pool.slots.filter(free=False).exists()
    counting.count_after_all(rater)
    assert counted_raters(study) == {rater}


def test_an_exclusion_has_the_same_result_in_a_closed_study(tmp_path, user):
    study = build.study(tmp_path, raters_per_item=1)
    first, second = build.invite(study, 2)
    build.rate_all(first)
    raters.set_excluded(first, user, True, "")
    build.rate_all(second)
    raters.set_excluded(first, user, False, "")
    work.set_open(study.pool, False)
    raters.set_excluded(second, user, True, "")
    assert counted_raters(study) == {first}


def test_an_answer_that_comes_after_the_close_stays_out_when_the_study_reopens(tmp_path):
    study = build.study(tmp_path)
    held, expired = (rating.next_lease(rater) for rater in build.invite(study, 2))
    build.time_out(expired)
    work.set_open(study.pool, False)
    answer(held)
    answer(expired)
    assert counted_raters(study) == {held.enrolment}
    work.set_open(study.pool, True)
    assert counted_raters(study) == {held.enrolment} and statuses(study) == {"counted", "after_close"}


def test_the_accepted_half_of_a_pair_goes_when_its_writer_leaves(tmp_path, user):
    campaign = build.campaign(tmp_path)
    submission = build.written(campaign, ("pass", "fail"))
    assert accepted(campaign.corpus).count() == 1
    counting.leave(submission.lease.enrolment)
    review.decide(submission.summaries.last(), user, accept=True)
    assert not accepted(campaign.corpus).exists() and campaign.pool.slots.get().free


@pytest.mark.parametrize("change", ["ban lifted", "rejection reversed"])
def test_a_late_answer_takes_the_free_slot_once_nothing_keeps_it_out(tmp_path, user, change):
    campaign = build.campaign(tmp_path)
    lease = work.claim(build.writer(campaign))
    build.time_out(lease)
    holder = work.claim(build.writer(campaign))
    summary = build.written(campaign, lease=lease).summaries.first()

    def keep_out(out):
        if change == "ban lifted":
            review.set_banned(lease.enrolment, user, out, "")
        else:
            review.decide(summary, user, accept=not out)

    keep_out(True)
    writing.skip(holder)
    assert not accepted(campaign.corpus).exists()
    keep_out(False)
    assert accepted(campaign.corpus).count() == 2 and not campaign.pool.slots.get().free


def test_an_erased_writers_items_are_neither_dealt_nor_counted(tmp_path, user, client, researcher):
    campaign = build.campaign(tmp_path, articles=2)
    erased, _ = (build.written(campaign).lease.enrolment for _ in range(2))
    plan = studies.StudyPlan("Own", PRESETS["control"], [WRITERS, LEAD], practice=False, check_every=1)
    study = build.opened(studies.create_study(campaign.corpus, plan))
    early, holding, later = build.invite(study, 3)
    build.rate_all(early)
    rating.reserve(holding)
    review.set_banned(erased, user, True, "Spam")

    erasure.erase(erased.participant, user)

    assert counted(study).count() == 2 * 4 and progress(study.pool).wanted == 2 * 3
    for rater in (holding, later):
        shown = [build.sheet(lease).texts for lease in build.rate_all(rater)]
        assert shown and not any("Erased" in text for texts in shown for text in texts)
    assert progress(study.pool).done == 2 * 3
    assert not any("Erased" in row["summary"] for row in raw_rows(study))
    for step in range(4):
        assert "[Erased" not in researcher.get(reverse("preview", args=[study.pk]), {"step": step}).text
    assert "2 items were taken out" in researcher.get(study.get_absolute_url()).text
    log = researcher.get(campaign.corpus.project.get_absolute_url()).text
    assert f"banned {erased.participant.pseudonym}" in log and "Spam" in log


def test_a_reported_screen_is_not_dealt_back_as_a_hidden_check(tmp_path):
    study = build.study(tmp_path, items=3, check_every=1)
    (rater,) = build.invite(study)
    reported = rating.next_lease(rater)
    rating.submit(reported, build.sheet(reported), None, "Empty")
    later = [lease.unit.screen for lease in build.rate_all(rater)]
    assert any(screen.role != Screen.Role.REAL for screen in later)
    assert reported.unit.screen.item not in {screen.item for screen in later}


@pytest.mark.parametrize("even_shares", [*as_drills(False), True])
def test_any_history_counts_the_right_answers(tmp_path, user, even_shares):
    study = build.study(tmp_path, items=2, raters_per_item=2)
    people = [rater.pk for rater in raters.invite(study, list("ABCD"), even_shares=even_shares)]
    anyone = st.sampled_from(people)

    class History(RuleBasedStateMachine):
        """Keeps its own record of who may count, and compares the results with it after every step."""

        def __init__(self):
            super().__init__()
            self.savepoint = transaction.savepoint()
            self.excluded, self.left, self.ended, self.banned, self.erased = (set() for _ in range(5))
            self.answered, self.too_late, self.closed = {}, set(), False
            # Every answer that each lease has taken: the score of all its summaries, or None for a report.
            self.sent, self.dropped = {}, set()

        def teardown(self):
            transaction.savepoint_rollback(self.savepoint)

        def rater(self, pk):
            return Enrolment.objects.filter(pk=pk).first()

        def results(self):
            return set(counted(study).values_list("lease", flat=True))

        @rule(pk=anyone, then=st.sampled_from(["answer", "answer", "go idle", "wait"]))
        def take(self, pk, then):
            if (rater := self.rater(pk)) and (lease := rating.next_lease(rater)):
                if then == "answer":
                    self.send(pk)
                elif then == "go idle":
                    build.time_out(lease)

        @rule(pk=anyone)
        def send(self, pk):
            waiting = Lease.objects.filter(Q(answer_count=0) | Q(state="open"), enrolment=pk)
            if lease := waiting.order_by("pk").last():
                if self.closed and lease.state != "open":
                    self.too_late.add(lease.pk)
                sheet = build.sheet(lease)
                assert rating.submit(lease, sheet, build.any_answers(sheet), number=lease.answer_count + 1)
                self.answered[lease.pk] = (pk, lease.unit_id)
                self.sent.setdefault(lease.pk, []).append(1)

        @precondition(lambda self: self.answered)
        @rule(
            index=st.integers(0, 9),
            score=st.sampled_from([None, None, 1, 2]),
            stale=st.sampled_from([0, 0, 1]),
        )
        def correct(self, index, score, stale):
            lease = Lease.objects.get(pk=sorted(self.answered)[index % len(self.answered)])
            sheet, sent = build.sheet(lease), self.sent[lease.pk]
            answers = score and dict.fromkeys(build.any_answers(sheet), score)
            stored = False
            with suppress(Refused):
                stored = corrections.correct(lease, sheet, answers, "", len(sent) + 1 - stale)
            is_out = lease.enrolment_id in self.excluded | self.banned | self.ended
            is_final = is_out or self.closed or lease.unit_id in self.dropped
            assert stored == (score != sent[-1] and not stale and not is_final)
            if stored:
                sent.append(score)
            # The form that was first sent for this screen arrives once more.
            assert not rating.submit(lease, sheet, build.any_answers(sheet))

        @rule(number=st.sampled_from([1, 2]), hand_back=st.booleans())
        def drop_put_back_or_hand_back(self, number, hand_back):
            unit = Screen.objects.get(item__number=number).unit_id
            if hand_back:
                with suppress(Refused):
                    broken_items.hand_back(study, number, "", user)
            elif unit in self.dropped:
                broken_items.put_back(study, number, user)
                self.dropped.remove(unit)
            else:
                broken_items.drop(study, number, "Broken", user)
                self.dropped.add(unit)

        @precondition(lambda self: Slot.objects.count() == 4)
        @rule()
        def want_another_answer(self):
            before, self.closed = self.results(), False
            additions.extend(study, additions.More(answers=1), user)
            assert self.results() >= before

        @rule(pk=anyone)
        def pass_share_on(self, pk):
            if rater := self.rater(pk):
                before = self.results()
                raters.pass_share_on(rater, user)
                assert self.results() >= before

        @rule(pk=anyone)
        def exclude_or_reinstate(self, pk):
            if rater := self.rater(pk):
                self.excluded ^= {pk}
                raters.set_excluded(rater, user, pk in self.excluded, "")

        @rule(pk=anyone)
        def ban_or_lift(self, pk):
            if rater := self.rater(pk):
                self.banned ^= {pk}
                review.set_banned(rater, user, pk in self.banned, "")

        @rule(pk=anyone)
        def leave_or_count_after_all(self, pk):
            if (rater := self.rater(pk)) and pk in self.left:
                counting.count_after_all(rater)
                self.left.remove(pk)
            elif rater and pk not in self.ended:
                counting.leave(rater)
                self.left.add(pk)
                self.ended.add(pk)

        @rule(pk=anyone)
        def erase(self, pk):
            if (rater := self.rater(pk)) and not self.erased:
                erasure.erase(rater.participant, user)
                self.erased.add(pk)
                self.answered = {lease: where for lease, where in self.answered.items() if where[0] != pk}

        @rule()
        def close_or_open(self):
            before, self.closed = self.results(), not self.closed
            work.set_open(study.pool, not self.closed)
            assert self.results() == before

        @invariant()
        def holds(self):
            results, out = self.results(), self.excluded | self.left
            allowed = {pk for pk, (rater, _) in self.answered.items() if rater not in out} - self.too_late
            allowed = {pk for pk in allowed if self.sent[pk][-1] and self.answered[pk][1] not in self.dropped}
            assert results <= allowed
            scores = counted(study).values_list("lease", "value")
            assert sorted(scores) == [(pk, self.sent[pk][-1]) for pk in sorted(results) for _ in range(4)]
            # No answer waits while its unit has a free slot, unless a ban keeps it out.
            free_units = set(Slot.objects.filter(free=True).values_list("unit", flat=True))
            for rater, unit in (self.answered[pk] for pk in allowed - results):
                assert unit not in free_units or rater in self.banned
            assert set(Lease.objects.filter(state="done").values_list("pk", flat=True)) == results
            held = Lease.objects.filter(state__in=Lease.HOLDING).values_list("slot", flat=True)
            taken = Slot.objects.filter(free=False).exclude(unit__in=self.dropped)
            assert sorted(held) == sorted(taken.values_list("pk", flat=True))
            history = Counter(Answer.objects.values_list("lease", flat=True))
            assert history == {pk: len(self.sent[pk]) for pk in self.answered}

    run_state_machine_as_test(History, settings=settings(max_examples=20, stateful_step_count=30))
