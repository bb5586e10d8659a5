import shutil

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import Count, Min, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import filesizeformat
from django.views.decorators.http import require_POST

from annotate.models import Corpus
from annotate.queries.corpora import recent_jobs, stuck_checks
from annotate.views.base import number
from modelsvc import jobs
from modelsvc.models import Job


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    try:
        workers = jobs.live_workers()
    except DatabaseError:
        return JsonResponse({"database": False}, status=503)
    queues = {queue: workers[queue] for queue in settings.JOB_QUEUES}
    return JsonResponse({"database": True, "workers": queues}, status=200 if all(queues.values()) else 503)


def status(request: HttpRequest) -> HttpResponse:
    """Show the queues and workers. Jobs are only counted, because their titles are private to a project."""
    waiting = Q(state=Job.State.QUEUED)
    counts = {"waiting": Count("pk", filter=waiting), "running": Count("pk", filter=~waiting)}
    active = Job.objects.filter(state__in=Job.ACTIVE).values("queue")
    loads = {row["queue"]: row for row in active.annotate(**counts, oldest=Min("created_at", filter=waiting))}
    workers = list(jobs.alive().order_by("name"))
    queues = [
        (name, [worker for worker in workers if worker.queue == name], loads.get(name))
        for name in settings.JOB_QUEUES
    ]
    facts = {
        "database": connection.display_name,
        "broker": "Redis" if settings.CELERY_BROKER_URL.startswith("redis") else "A folder",
        "artifacts": "S3" if "s3" in settings.STORAGES["artifacts"]["BACKEND"] else "A folder",
        "free on this disk": filesizeformat(shutil.disk_usage(settings.HOME).free),
    }
    return render(request, "status.html", {"queues": queues, "facts": facts})


def panel(request: HttpRequest, pk: int) -> HttpResponse:
    """The progress bars. When a job ends, the page reloads to show what it made, unless a form is in use."""
    corpus = get_object_or_404(Corpus, pk=pk)
    shown = recent_jobs(corpus)
    response = render(request, "parts/jobs.html", {"corpus": corpus, "jobs": shown})
    if number(request.GET.get("active")) > sum(job.active for job in shown):
        response["HX-Trigger"] = "job-ended"
    return response


@require_POST
def change(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk)
    if "retry" in request.POST:
        jobs.retry(job)
    else:
        jobs.cancel(job)
    # The page reloads itself, unless that would wipe a form in use.
    return HttpResponse(status=204, headers={"HX-Trigger": "job-ended"})


@require_POST
def retry_checks(request: HttpRequest, pk: int) -> HttpResponse:
    for job in stuck_checks(get_object_or_404(Corpus, pk=pk)):
        jobs.retry(job)
    return redirect("summaries", pk)
