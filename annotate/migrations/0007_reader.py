from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotate", "0006_rating_detail"),
    ]

    operations = [
        migrations.AddField(
            model_name="article",
            name="more_references",
            field=models.JSONField(db_default=[], default=list),
        ),
        migrations.AddField(
            model_name="import",
            name="overrides",
            field=models.JSONField(db_default={}, default=dict),
        ),
    ]
