import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotate", "0002_work")]

    operations = [
        migrations.CreateModel(
            name="HandledRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64, unique=True)),
                ("contents", models.CharField(max_length=64)),
                ("has_created", models.BooleanField(default=False)),
                ("reply", models.TextField(blank=True)),
                ("started_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="import",
            name="starts_corpus",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
