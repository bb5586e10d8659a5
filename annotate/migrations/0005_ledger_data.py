"""Bring release 0.1's payments into the ledger, with no amount changed and no payment invented."""

from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import Count, Q

# The rows of one "Record as paid" were made together, each with its own reading of the clock.
SAME_PRESS = timedelta(seconds=2)
ACTIVE = ("queued", "running")


def upgrade(apps: Any, schema_editor: Any) -> None:
    Bonus, Job = apps.get_model("annotate", "Bonus"), apps.get_model("modelsvc", "Job")
    about_pay = Q(action="ordered bonuses") | Q(action__startswith="marked a bonus batch")
    apps.get_model("annotate", "Event").objects.filter(about_pay).update(private=True)
    for recruitment in apps.get_model("annotate", "Recruitment").objects.all():
        answered = Count("enrolment__leases", filter=Q(enrolment__leases__answer_count__gt=0))
        visits = list(recruitment.visits.annotate(tasks=answered).order_by("pk"))
        bonuses = Bonus.objects.filter(visit__recruitment=recruitment).order_by("pk")
        keep_top_ups(recruitment, visits, bonuses)
        if recruitment.prolific_study:
            give_orders_their_jobs(
                recruitment, bonuses, Job.objects.filter(scope=f"pool:{recruitment.pool_id}")
            )
        else:
            batch_recorded_bonuses(recruitment, bonuses)
            ask_about_rewards(recruitment, visits, Bonus)


def keep_top_ups(recruitment: Any, visits: list[Any], bonuses: Any) -> None:
    """What went to a person beyond the pay for their tasks was a top-up, and stays earned."""
    task_pay = {visit.pk: recruitment.per_task * visit.tasks for visit in visits}
    sent = {visit.pk: visit.outside_bonuses for visit in visits}
    for bonus in bonuses.exclude(state="failed"):
        sent[bonus.visit_id] += bonus.amount
        if sent[bonus.visit_id] > task_pay[bonus.visit_id]:
            bonus.top_up = sent[bonus.visit_id] - task_pay[bonus.visit_id]
            bonus.save(update_fields=["top_up"])


def give_orders_their_jobs(recruitment: Any, bonuses: Any, jobs: Any) -> None:
    """Where a job was cancelled or failed, nothing says which orders were its own, so all wait for a person."""
    for kind, orders, field in (
        ("decide", recruitment.visits.exclude(decision=None), "decision_job"),
        ("bonuses", bonuses.filter(state="queued"), "job"),
    ):
        unfinished = list(jobs.filter(kind=kind).exclude(state="done").order_by("pk"))
        if unfinished and all(job.state in ACTIVE for job in unfinished):
            orders.update(**{field: unfinished[-1]})
    # The bonus has the same message, and there it lapses once the person is paid.
    recruitment.visits.filter(error__startswith="No bonus was sent").update(error="")


def batch_recorded_bonuses(recruitment: Any, bonuses: Any) -> None:
    """Each press of "Record as paid" becomes a paid batch, which holds bonuses only, as that did."""
    presses: list[dict[int, Any]] = []
    previous = None
    for bonus in bonuses.filter(state="paid"):
        if (
            not previous
            or bonus.created_at - previous.created_at > SAME_PRESS
            or bonus.visit_id in presses[-1]
        ):
            presses.append({})
        presses[-1][bonus.visit_id] = previous = bonus
    for number, press in enumerate(presses, 1):
        rows = list(press.values())
        first, last = rows[0], rows[-1]
        batch = recruitment.batches.create(
            number=number, state="paid", from_upgrade=True, created_at=first.created_at
        )
        bonuses.filter(state="paid", pk__range=(first.pk, last.pk)).update(payment_batch=batch)


def ask_about_rewards(recruitment: Any, visits: list[Any], Bonus: Any) -> None:
    """Release 0.1 listed a reward in every file and never recorded one, so any of them may have been paid.

    They go into an open batch, which is neither paid nor owed until a researcher says which.
    """
    finishers = [visit for visit in visits if visit.finished_at and visit.tasks]
    if not recruitment.reward or not finishers:
        return
    batch = recruitment.batches.create(number=recruitment.batches.count() + 1, from_upgrade=True)
    details = {"amount": 0, "reward": recruitment.reward, "state": "sending", "payment_batch": batch}
    Bonus.objects.bulk_create([Bonus(visit=visit, tasks=visit.tasks, **details) for visit in finishers], 500)


class Migration(migrations.Migration):
    dependencies = [("annotate", "0005_ledger")]

    operations = [migrations.RunPython(upgrade)]
