"""The work engine. Races between processes are in tests/system."""

from collections import Counter

import pytest
from django.db import IntegrityError, transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotate.actions import crowd, rating, work
from annotate.errors import Refused
from annotate.models import Answer, Lease, Project
from annotate.queries.ratings import counted, raw_rows
from annotate.queries.work import progress
from tests import build


def pool_of(units, answers, **options):
    pool = Project.objects.create().pools.create(
        kind="writing", state="open", answers_per_unit=answers, **options
    )
    work.add_units(pool, units)
    return pool


def test_an_open_lease_comes_back_first():
    person = crowd.enter(pool_of(2, 1))
    assert work.claim(person) == work.claim(person)


def test_an_expired_slot_goes_to_someone_else():
    pool = pool_of(1, 1)
    first, second = crowd.enter(pool), crowd.enter(pool)
    lease = work.claim(first)
    assert work.claim(second) is None
    build.time_out(lease)
    assert work.claim(second).slot_id == lease.slot_id


def test_someone_who_returns_gets_their_expired_lease_and_draft_back():
    person = crowd.enter(pool_of(1, 3))
    lease = work.claim(person)
    work.save_draft(lease, 1, 1, {"summary1": "Half a"})
    build.time_out(lease)
    again = work.claim(person)
    assert (again, again.state, again.draft) == (lease, "open", {"summary1": "Half a"})


def test_the_database_itself_refuses_two_holders():
    pool = pool_of(1, 1)
    lease = work.claim(crowd.enter(pool))
    with pytest.raises(IntegrityError), transaction.atomic():
        crowd.enter(pool).leases.create(unit=lease.unit, slot=lease.slot, expires_at=lease.expires_at)


def test_a_cap_stops_one_person_taking_everything():
    person = crowd.enter(pool_of(3, 1, units_per_person=1))
    work.submit(work.claim(person), 1, {})
    assert work.claim(person) is None


def test_an_older_draft_never_replaces_a_newer():
    lease = work.claim(crowd.enter(pool_of(1, 1)))
    assert work.save_draft(lease, 1, 5, {"text": "newer"})
    assert not work.save_draft(lease, 1, 4, {"text": "older"})
    assert not work.save_draft(lease, 1, 5, {"text": "another window"})
    assert work.save_draft(lease, 1, 5, {"text": "newer"})
    assert not Answer.objects.exists()
    work.submit(lease, 1, {"text": "final"})
    assert not work.save_draft(lease, 1, 6, {"text": "delayed"})
    lease.refresh_from_db()
    assert lease.draft == {"text": "final"}


def test_an_answer_cannot_skip_a_number():
    lease = work.claim(crowd.enter(pool_of(1, 1)))
    for number in (0, 2):
        with pytest.raises(Refused):
            work.submit(lease, number, {})


def test_a_late_answer_takes_a_free_slot():
    lease = work.claim(crowd.enter(pool_of(1, 1)))
    build.time_out(lease)
    work.submit(lease, 1, {})
    assert (lease.state, lease.enrolment.pool.slots.get().free) == ("done", False)


def test_a_late_answer_with_no_slot_is_kept_and_not_counted(tmp_path):
    study = build.study(tmp_path, items=1, raters_per_item=1)
    early, other = build.invite(study, 2)
    lease = rating.next_lease(early)
    build.time_out(lease)
    build.rate(other)
    rating.submit(lease, build.sheet(lease), build.any_answers(build.sheet(lease)))
    assert {r.lease.enrolment for r in counted(study)} == {other}
    assert Counter(row["status"] for row in raw_rows(study, everything=True)) == {"counted": 4, "late": 4}
    assert (progress(study.pool).done, progress(study.pool).surplus) == (1, 1)


def test_two_items_and_four_raters_give_three_different_raters_each(tmp_path):
    study = build.study(tmp_path, items=2)
    raters = build.invite(study, 4)
    for rater in raters * 2:
        build.rate(rater)
    for unit in study.pool.units.all():
        people = list(unit.leases.filter(state="done").values_list("enrolment", flat=True))
        assert len(people) == len(set(people)) == 3


def test_busy_full_done_and_excluded_each_have_their_own_message(tmp_path, client):
    study = build.study(tmp_path, items=1, raters_per_item=1)
    holder, waiting, excluded = build.invite(study, 3)
    excluded.excluded = True
    excluded.save()

    def page(rater):
        return client.get(rater.get_absolute_url() + "?start").text

    rating.next_lease(holder)
    assert "Others are working on the remaining tasks" in page(waiting)
    assert "look again in a few minutes" in page(waiting)
    build.rate(holder)
    assert "This work is full" in page(waiting)
    assert "You have finished" in page(holder)
    assert "You cannot take more tasks" in page(excluded)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["claim", "claim", "submit", "expire", "release", "restore"]), st.integers(0, 11)
        ),
        min_size=10,
        max_size=40,
    )
)
def test_any_history_keeps_the_quota_and_every_answer(steps):
    pool = pool_of(2, 2)
    people = [crowd.enter(pool) for _ in range(4)]
    leases = Lease.objects.filter(unit__pool=pool).order_by("pk")
    answered = set()
    for step, index in steps:
        known = list(leases.all())
        if step == "claim" or not known:
            work.claim(people[index % 4])
        else:
            lease = known[index % len(known)]
            if step == "submit":
                assert work.submit(lease, 1, {}) == (lease.pk not in answered)
                answered.add(lease.pk)
            elif step == "expire":
                build.time_out(lease)
            else:
                getattr(work, step)(leases.filter(pk=lease.pk))
        held = leases.filter(state__in=Lease.HOLDING).values_list("slot", flat=True)
        assert sorted(held) == sorted(pool.slots.filter(free=False).values_list("pk", flat=True))
    assert sorted(Answer.objects.filter(lease__in=leases).values_list("lease", flat=True)) == sorted(answered)
