from typing import Any

from django.db import migrations, models
from django.db.models import Q

ERASED = "[Erased at its writer's request.]"


def apply_the_counting_rule(apps: Any, schema_editor: Any) -> None:
    """Take slots from the answers that release 0.1 counted by mistake, and say so in the project's log.

    Those are the answers of someone who is excluded or has left, and those about an erased summary.
    """
    Candidate, Event, Lease, Slot, Unit = (
        apps.get_model("annotate", name) for name in ("Candidate", "Event", "Lease", "Slot", "Unit")
    )
    erased = Candidate.objects.filter(text=ERASED, summary=None).exclude(system="")
    Unit.objects.filter(screen__item__in=erased.values("item")).update(withdrawn=True)
    Slot.objects.filter(unit__withdrawn=True).update(free=False)
    Lease.objects.filter(unit__withdrawn=True, state__in=["open", "expired"]).update(state="released")

    # An excluded rater's answers now wait as surplus, from which reinstatement seats them.
    Lease.objects.filter(enrolment__excluded=True, state="released", usable=True, answer_count__gt=0).update(
        state="surplus"
    )
    barred = Q(enrolment__excluded=True) | Q(enrolment__ended="left") | Q(unit__withdrawn=True)
    corrected: dict[int, int] = {}
    for lease in list(Lease.objects.filter(barred, state="done").select_related("enrolment__pool", "unit")):
        Lease.objects.filter(pk=lease.pk).update(state="surplus")
        if lease.slot_id is None:
            continue
        project = lease.enrolment.pool.project_id
        corrected[project] = corrected.get(project, 0) + 1
        waiting = Lease.objects.filter(
            unit=lease.unit_id, state="surplus", usable=True, enrolment__participant__banned=False
        )
        if successor := waiting.exclude(barred).order_by("pk").first():
            Lease.objects.filter(pk=successor.pk).update(state="done", slot=lease.slot_id)
        elif not lease.unit.withdrawn:
            Slot.objects.filter(pk=lease.slot_id).update(free=True)
    for project, count in corrected.items():
        note = (
            f"Answers that no longer count: {count}. "
            "Each is by someone who was excluded or left, or is about an erased summary."
        )
        Event.objects.create(project_id=project, action="corrected the results in an upgrade", note=note)


class Migration(migrations.Migration):
    dependencies = [("annotate", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="lease",
            name="over_cap",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="lease",
            name="after_close",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="lease",
            name="draft_versions",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="unit",
            name="withdrawn",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name="enrolment",
            name="ended",
            field=models.CharField(
                blank=True,
                choices=[
                    ("finished", "Finished"),
                    ("unqualified", "Did not qualify"),
                    ("left", "Left"),
                    ("stopped", "Stopped"),
                ],
                max_length=12,
            ),
        ),
        migrations.RunPython(apply_the_counting_rule, migrations.RunPython.noop),
    ]
