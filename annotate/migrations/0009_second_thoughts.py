import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotate", "0008_presentation"),
    ]

    operations = [
        migrations.CreateModel(
            name="Addition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("answers_before", models.PositiveIntegerField()),
                ("advised", models.BooleanField(default=False)),
                ("draw", models.JSONField(null=True)),
                ("seed", models.PositiveIntegerField(default=0)),
                ("answers", models.PositiveSmallIntegerField(default=0)),
                ("raters", models.PositiveSmallIntegerField(default=0)),
                ("items_each", models.PositiveIntegerField(default=0)),
                ("panel", models.CharField(blank=True, max_length=50)),
                ("is_new_panel", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.RemoveIndex(
            model_name="slot",
            name="free_slots",
        ),
        migrations.AddField(
            model_name="enrolment",
            name="reserved_until",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="enrolment",
            name="share",
            field=models.CharField(
                blank=True,
                choices=[("held", "Held"), ("passed_on", "Passed On")],
                db_default="",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="dropped_because",
            field=models.CharField(blank=True, db_default="", max_length=200),
        ),
        migrations.AddField(
            model_name="lease",
            name="handed_back",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="lease",
            name="reopened_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="pool",
            name="crowd_panel",
            field=models.CharField(blank=True, db_default="", max_length=50),
        ),
        migrations.AddField(
            model_name="pool",
            name="own_panels",
            field=models.JSONField(db_default={}, default=dict),
        ),
        migrations.AddField(
            model_name="rating",
            name="answer_number",
            field=models.PositiveSmallIntegerField(db_default=1, default=1),
        ),
        migrations.AddField(
            model_name="rating",
            name="corrected",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="slot",
            name="after_enrolment",
            field=models.PositiveBigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="slot",
            name="panel",
            field=models.CharField(blank=True, db_default="", max_length=50),
        ),
        migrations.AddField(
            model_name="slot",
            name="reserved_for",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="reserved_slots",
                to="annotate.enrolment",
            ),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                condition=models.Q(("free", True), ("reserved_for", None)),
                fields=["pool", "unit"],
                name="unreserved_slots",
            ),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                condition=models.Q(("free", True), ("reserved_for__isnull", False)),
                fields=["reserved_for", "unit"],
                name="reserved_slots",
            ),
        ),
        migrations.AddField(
            model_name="addition",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="additions", to="annotate.study"
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="addition",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="items",
                to="annotate.addition",
            ),
        ),
    ]
