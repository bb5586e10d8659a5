from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotate", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="lease",
            name="over_cap",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="unit",
            name="withdrawn",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
