from django.db import migrations


def number_ratings(apps, schema_editor):
    """A screen that was reported and later scored has its ratings from its second answer."""
    apps.get_model("annotate", "Rating").objects.filter(lease__answer_count=2).update(answer_number=2)


class Migration(migrations.Migration):
    dependencies = [("annotate", "0009_second_thoughts")]

    operations = [migrations.RunPython(number_ratings, migrations.RunPython.noop)]
