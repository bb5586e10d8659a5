"""What release 0.2 stored opens whole, with the figures that it gave."""

import json
from pathlib import Path

import pytest

from tests.chat import KEY
from tests.lab import Lab
from tests.system.test_backups import tables
from tests.system.test_upgrade import artifacts, changed_cells

pytestmark = pytest.mark.empty_home

# Never regenerate it. It holds release 0.1's sample, and a corpus of made-up texts and simulated ratings:
# studies with their own rubric, gold items, pairs, best and worst, marks, added and dropped items, and
# imported ratings; an endpoint, a chat model, its experiment, two judges, and a release.
STORED = Path(__file__).with_name("stored-0.2.zip")
LOOK = """
import json
from annotate.queries import chat, datasets, judge_comparisons, ratings
from django.test import Client

client = Client(headers={"Host": "localhost"})
client.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")
kinds = Corpus, System, Release, Experiment, Study, Judge
pages = [each.get_absolute_url() for model in kinds for each in model.objects.all()]
pages += [study.get_absolute_url() + "results/" for study in Study.objects.all()]
(compared,) = judge_comparisons.all_comparisons(Judge.objects.get(name="Tiny"), 0.15)
print(json.dumps({
    "statuses": sorted({client.get(page, follow=True).status_code for page in pages}),
    "ratings": {study.name: len(list(ratings.raw_rows(study))) for study in Study.objects.all()},
    "released": len(list(datasets.frozen(Release.objects.latest("pk"), "ratings"))),
    "judge": compared.corrections[""].systems["beta"].judge.value,
    "key": chat.connection_to(Endpoint.objects.get()).key,
}))
"""
FOUND = {
    "statuses": [200],
    "ratings": {
        "Trial": 24,
        "Own rubric": 72,
        "Side by side": 48,
        "Best and worst": 36,
        "Marked errors": 81,
        "With gold": 20,
        "Imported": 16,
    },
    "released": 273,
    "judge": 47 / 16,
    "key": KEY,
}


def check_it_opens(lab, folder):
    lab.run("restore", STORED)
    lab.run("backup", folder / "again.zip")
    assert not changed_cells(tables(STORED), tables(folder / "again.zip"))
    assert artifacts(folder / "again.zip") == artifacts(STORED)
    assert json.loads(lab.python(LOOK)) == FOUND


@pytest.mark.drill
def test_studies_judges_and_releases_open(lab, tmp_path):
    check_it_opens(lab, tmp_path)


@pytest.mark.drill
def test_they_open_on_postgresql(tmp_path, postgres_url):
    check_it_opens(Lab(tmp_path / "home", DATABASE_URL=postgres_url), tmp_path)
