import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotate", "0004_inputs"),
        ("modelsvc", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="bonus",
            name="job",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="modelsvc.job"
            ),
        ),
        migrations.AddField(
            model_name="bonus",
            name="reward",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="bonus",
            name="tasks",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="bonus",
            name="top_up",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="event",
            name="private",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="visit",
            name="decision_job",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="modelsvc.job"
            ),
        ),
        migrations.AddField(
            model_name="visit",
            name="erased_tasks",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="visit",
            name="second_chance",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.CreateModel(
            name="PaymentBatch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Not yet recorded as paid"),
                            ("paid", "Paid"),
                            ("undone", "Undone"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("from_upgrade", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "recruitment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="batches",
                        to="annotate.recruitment",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="bonus",
            name="payment_batch",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="payments",
                to="annotate.paymentbatch",
            ),
        ),
        migrations.AddConstraint(
            model_name="paymentbatch",
            constraint=models.UniqueConstraint(fields=("recruitment", "number"), name="one_batch_a_number"),
        ),
    ]
