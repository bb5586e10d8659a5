from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotate", "0004_inputs")]

    operations: list[migrations.operations.base.Operation] = []
