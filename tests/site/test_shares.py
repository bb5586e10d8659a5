"""Invited raters get even shares, nobody blocks a study for good, and nobody practises for nothing."""

from collections import Counter
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from annotate.actions import raters, rating, work
from annotate.designs.shares import Place, Sharer, allot
from annotate.models import Enrolment
from annotate.queries.work import progress
from tests import build
from tests.site.crowd import enter, recruit


def invite(researcher, study, names):
    researcher.post(study.get_absolute_url(), {"names": "\n".join(names)})
    return list(study.pool.enrolments.filter(label__in=list(names)).order_by("pk"))


def loads(people):
    return [len(build.rate_all(rater)) for rater in people]


def is_complete(study):
    return progress(study.pool).done == progress(study.pool).wanted


def stay_away(rater):
    Enrolment.objects.filter(pk=rater.pk).update(reserved_until=timezone.now() - timedelta(seconds=1))
    work.expire()


@given(st.integers(1, 30), st.integers(1, 4), st.integers(1, 4), st.integers(1, 12), st.integers(0, 99))
def test_every_place_is_allotted_evenly_and_nobody_gets_a_screen_twice(items, pages, answers, people, seed):
    places = [
        [Place((item, page, copy), (item, page)) for page in range(pages) for copy in range(answers)]
        for item in range(items)
    ]
    allotted = allot(places, [Sharer(number) for number in range(1, people + 1)], seed).values()
    slots = [slot for share in allotted for slot in share]
    assert len(slots) == len(set(slots)) == items * pages * min(answers, people)
    assert max(map(len, allotted)) - min(map(len, allotted)) <= pages
    for share in allotted:
        assert len({slot[:2] for slot in share}) == len(share)
        assert set(Counter(slot[0] for slot in share).values()) <= {pages}


def test_three_colleagues_who_come_one_after_another_do_a_third_each(tmp_path, researcher, client):
    study = build.study(tmp_path, items=6, raters_per_item=2)
    first, *others = invite(researcher, study, "ABC")
    assert "Screen 1 of 4" in client.get(first.get_absolute_url() + "?start").text
    assert loads([first]) == [4]
    rating.next_lease(others[0])
    assert "That was your share" in client.get(first.get_absolute_url()).text
    assert loads(others) == [4, 4] and is_complete(study)


def test_a_later_colleague_gets_a_share_and_an_excluded_one_gives_theirs_up(tmp_path, researcher, user):
    study = build.study(tmp_path, items=6, raters_per_item=1)
    first, second = invite(researcher, study, "AB")
    build.rate(first)
    third, fourth = invite(researcher, study, "CD")
    raters.set_excluded(second, user, True, "")
    assert loads([first, third, fourth]) == [1, 2, 2] and is_complete(study)


def test_an_absent_colleagues_share_passes_on_by_itself_or_by_a_button(tmp_path, researcher, client):
    study = build.study(tmp_path, items=6, raters_per_item=1)
    keen, absent, ill = invite(researcher, study, "ABC")
    build.time_out(rating.next_lease(absent))
    assert loads([keen]) == [2]
    stay_away(absent)
    assert loads([keen]) == [2]
    researcher.post(reverse("rater", args=[ill.pk]), {"action": "pass_on"}, page=study.get_absolute_url())
    assert loads([keen]) == [2] and is_complete(study)
    assert "This work is full" in client.get(ill.get_absolute_url()).text


def test_no_share_runs_out_while_the_study_is_closed(tmp_path, researcher):
    study = build.study(tmp_path, items=4, raters_per_item=1)
    first, second = invite(researcher, study, "AB")
    work.set_open(study.pool, False)
    stay_away(second)
    work.set_open(study.pool, True)
    work.expire()
    assert loads([first, second]) == [2, 2]


def test_a_reported_screen_goes_to_a_colleague(tmp_path, researcher):
    study = build.study(tmp_path, items=2, raters_per_item=1)
    first, second = invite(researcher, study, "AB")
    lease = rating.next_lease(first)
    rating.submit(lease, build.sheet(lease), None, "Empty")
    assert loads([first, second]) == [0, 2]


def test_a_crowd_is_not_kept_out_by_colleagues_shares(tmp_path, researcher):
    study = build.study(tmp_path, items=2, raters_per_item=1)
    invite(researcher, study, "AB")
    assert loads([enter(recruit(researcher, study.pool))]) == [2]


def test_a_screen_waits_for_whoever_practises_and_nobody_else_is_asked_to(tmp_path, client):
    study = build.study(tmp_path, items=1, raters_per_item=1, practice=True)
    first, second = build.invite(study, 2)
    intro = client.get(second.get_absolute_url())
    assert "Start with a short practice" in intro.text
    practice = client.get(first.get_absolute_url() + "?start", follow=True)
    for url in (second.get_absolute_url() + "?start", reverse("spreadsheet", args=[second.key])):
        assert "Others are working" in client.get(url, follow=True).text
    assert rating.next_lease(second) is None

    client.post(practice.wsgi_request.path, build.any_answers(practice.context["sheet"]))
    assert "Screen 1 of 1" in client.get(first.get_absolute_url() + "?start").text


def test_a_screen_does_not_wait_for_ever_for_someone_who_left_the_practice(tmp_path, client):
    first, second = build.invite(build.study(tmp_path, items=1, raters_per_item=1, practice=True), 2)
    client.get(first.get_absolute_url() + "?start", follow=True)
    stay_away(first)
    assert loads([second]) == [1]
    assert "This work is full" in client.get(reverse("practice", args=[first.key, 0]), follow=True).text
