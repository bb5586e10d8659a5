from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotate", "0003_forms")]

    operations: list[migrations.operations.base.Operation] = []
