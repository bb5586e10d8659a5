"""What researchers, participants and the poller do in a recruitment."""

import csv
import io

from django.urls import reverse

from annotate.actions import crowd
from annotate.models import (
    Enrolment,
    Recruitment,
    Visit,
)
from annotate.queries.ledger import ledger
from modelsvc import runner
from modelsvc.models import Job
from tests import build
from tests.pages import PageClient
from tests.prolific import CODE

TERMS = {
    "form": "RecruitForm",
    "cap": 2,
    "currency": "USD",
    "reward": "1",
    "per_task": "0.25",
    "floor": "12",
    "consent": "I take part.",
}
AGREE = {"form": "ConsentForm", "agree": "on"}
REJECT = {"reject": "", "rejection_category": "LOW_EFFORT", "message": "Every score was the same. " * 5}


def recruit(researcher, pool, **terms):
    assert researcher.post(reverse("terms", args=[pool.pk]), TERMS | terms).status_code == 302
    return Recruitment.objects.get(pool=pool)


def enter(recruitment, query=None, client=None, **answers):
    url = reverse("join", args=[recruitment.pool.key], query=query)
    link = (client or PageClient()).post(url, AGREE | answers).url
    return Enrolment.objects.get(key=link.split("/")[2][:16])


def finisher(recruitment):
    """Someone who comes by a plain link, rates all that they may, and sees their code."""
    build.rate_all(person := enter(recruitment))
    assert 'id="code"' in PageClient().get(person.get_absolute_url()).text
    return Visit.objects.get(enrolment=person)


def complete(recruitment, prolific, seconds=600):
    query = prolific.arrive()
    build.rate_all(person := enter(recruitment, query))
    assert CODE in PageClient().get(person.get_absolute_url()).text
    prolific.submissions[query["SESSION_ID"]] |= {
        "status": "AWAITING REVIEW",
        "entered_code": CODE,
        "time_taken": seconds,
    }
    return Visit.objects.get(enrolment=person)


def sync():
    Job.objects.filter(kind="sync").delete()
    crowd.poll()
    build.run_jobs("sync")


def work_off(kind):
    """Give each waiting job one try, however it ends."""
    for job in Job.objects.filter(kind=kind, state="queued").order_by("pk"):
        runner.execute(job.pk)


def totals(recruitment):
    """Earned, paid, on its way and owed."""
    book = ledger(recruitment)
    return book.earned, book.paid, book.on_its_way, book.owed


def payments_file(researcher, recruitment, **query):
    response = researcher.get(reverse("payments", args=[recruitment.pool_id], query=query))
    assert response.status_code == 200
    return list(csv.DictReader(io.StringIO(response.text)))


def erase(researcher, enrolment):
    owner = enrolment.pool.owner
    page = (
        reverse("writer", args=[enrolment.pk]) if owner.pool.kind == "writing" else owner.get_absolute_url()
    )
    return researcher.post(reverse("erase", args=[enrolment.pk]), page=page)
