from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotate", "0005_ledger_data")]

    operations = [migrations.AddField("rating", "detail", models.JSONField(null=True))]
