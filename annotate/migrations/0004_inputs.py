"""Results record their inputs. Pilots are fixed to the verdicts that they show now."""

import zlib
from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def fix_pilots(apps: Any, schema_editor: Any) -> None:
    """A verdict that no audit has replaced since the draw is the one that stood then."""
    Check, Inputs, Study, Summary = (
        apps.get_model("annotate", name) for name in ("Check", "Inputs", "Study", "Summary")
    )
    for study in Study.objects.filter(design_json__key="pilot"):
        verdicts, checked_again = [], 0
        for summary in Summary.objects.filter(pk__in=study.items.values("candidates__summary")):
            checks = Check.objects.filter(summary=summary, current=True).order_by("pk")
            verdicts.append([summary.pk, summary.filter_verdict, list(checks.values_list("pk", flat=True))])
            if checks.filter(created_at__gt=study.created_at).exists():
                checked_again += 1
        Inputs.objects.create(study=study, data={"verdicts": verdicts, "checked_again": checked_again})


def mark_given_splits(apps: Any, schema_editor: Any) -> None:
    """A split other than the one that the text's hash gives must have come from a file."""
    Article = apps.get_model("annotate", "Article")
    given = [
        pk
        for pk, text, split in Article.objects.values_list("pk", "text", "split").iterator(500)
        if split != {0: "test", 1: "validation"}.get(zlib.crc32(text.encode()) % 10, "train")
    ]
    for start in range(0, len(given), 500):
        Article.objects.filter(pk__in=given[start : start + 500]).update(split_given=True)
    if schema_editor.connection.vendor == "postgresql":
        # The new table's constraints are added last, which PostgreSQL refuses while checks are pending.
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


def owner(model: str) -> models.OneToOneField:
    return models.OneToOneField(
        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to=f"annotate.{model}"
    )


class Migration(migrations.Migration):
    dependencies = [("annotate", "0003_forms")]

    operations = [
        migrations.AddField("article", "split_given", models.BooleanField(db_default=False, default=False)),
        migrations.AddField("experiment", "failures", models.JSONField(default=dict)),
        migrations.AddField("result", "references", models.PositiveIntegerField(null=True)),
        migrations.CreateModel(
            name="Inputs",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("data", models.JSONField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("experiment", owner("experiment")),
                ("release", owner("release")),
                ("study", owner("study")),
                ("training", owner("training")),
            ],
        ),
        migrations.RunPython(fix_pilots, migrations.RunPython.noop),
        migrations.RunPython(mark_given_splits, migrations.RunPython.noop),
    ]
