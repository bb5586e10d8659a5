"""Races, run inside an installation by `test_races`. Each returns what it saw."""

import multiprocessing
from collections import Counter
from pathlib import Path

from django.db import connection
from django.test import Client
from django.urls import reverse

from annotate.actions import crowd, rating, work
from annotate.models import Answer, Lease, Project, Rating
from tests import build
from tests.lab import PATIENCE

PROCESSES = 8


def together(function, arguments):
    """Call the function with each argument, in processes that start at the same instant."""
    context = multiprocessing.get_context("fork")
    barrier, results = context.Barrier(len(arguments)), context.Queue()

    def run(argument):
        connection.ensure_connection()
        barrier.wait()
        try:
            results.put(function(argument))
        except Exception as error:
            results.put(repr(error))

    connection.close()
    processes = [context.Process(target=run, args=[argument]) for argument in arguments]
    for process in processes:
        process.start()
    found = [results.get(timeout=PATIENCE) for _ in processes]
    for process in processes:
        process.join()
    return found


def _pool(units):
    pool = Project.objects.create().pools.create(kind="writing", state="open", answers_per_unit=1)
    work.add_units(pool, units)
    return pool


def last_slot():
    rounds = []
    for _ in range(5):
        pool = _pool(1)
        people = [crowd.enter(pool) for _ in range(PROCESSES)]
        rounds.append(dict(Counter(map(str, together(lambda person: bool(work.claim(person)), people)))))
    return rounds


def one_person_in_many_windows():
    person = crowd.enter(_pool(PROCESSES))
    return [len(set(together(lambda same: work.claim(same).pk, [person] * PROCESSES))), person.leases.count()]


def same_submit():
    (rater,) = build.invite(build.study(Path.cwd(), items=1))
    lease = rating.next_lease(rater)
    url, data = reverse("answer", args=[rater.key, lease.pk]), build.any_answers(build.sheet(lease))

    def post(_):
        response = Client(headers={"Host": "localhost"}).post(url, data)
        return response.status_code, response.get("Location") == rater.get_absolute_url()

    return [list(set(together(post, range(PROCESSES)))), lease.answers.count(), lease.ratings.count()]


def drain():
    """Raters empty a study while a sweeper keeps taking their leases away."""
    study = build.study(Path.cwd(), items=24)
    raters = build.invite(study, PROCESSES)

    def act(rater):
        if rater:
            return len(build.rate_all(rater))
        for _ in range(40):
            for lease in Lease.objects.filter(state="open", enrolment__pool=study.pool)[:1]:
                build.time_out(lease)
        return 0

    acknowledged = together(act, [*raters, None])
    leases = Lease.objects.filter(enrolment__pool=study.pool)
    return {
        "errors": [each for each in acknowledged if isinstance(each, str)],
        "lost": sum(n for n in acknowledged if isinstance(n, int))
        - Answer.objects.filter(lease__in=leases).count(),
        "per unit": list(set(Counter(leases.filter(state="done").values_list("unit", flat=True)).values())),
        "counted": Rating.objects.filter(lease__in=leases.filter(state="done")).count(),
    }


def everything():
    return {race.__name__: race() for race in (last_slot, one_person_in_many_windows, same_submit, drain)}
