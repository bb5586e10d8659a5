"""What researchers, participants and the poller do in a recruitment."""

from django.test import Client
from django.urls import reverse

from annotate.actions import crowd
from annotate.models import (
    Enrolment,
    Recruitment,
    Visit,
)
from modelsvc.models import Job
from tests import build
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


def recruit(researcher, pool, **terms):
    assert researcher.post(reverse("terms", args=[pool.pk]), TERMS | terms).status_code == 302
    return Recruitment.objects.get(pool=pool)


def enter(recruitment, query=None, client=None, **answers):
    url = reverse("join", args=[recruitment.pool.key], query=query)
    link = (client or Client()).post(url, AGREE | answers).url
    return Enrolment.objects.get(key=link.split("/")[2][:16])


def complete(recruitment, prolific, seconds=600):
    query = prolific.arrive()
    build.rate_all(person := enter(recruitment, query))
    assert CODE in Client().get(person.get_absolute_url()).text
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
