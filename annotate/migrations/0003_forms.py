from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotate", "0002_work")]

    operations: list[migrations.operations.base.Operation] = []
