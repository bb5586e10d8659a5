"""What release 0.2 stored of a campaign with its own aspects, and of an erasure, opens whole."""

import json
from pathlib import Path

import pytest

from tests.system.test_backups import tables
from tests.system.test_upgrade import artifacts, changed_cells

# Never regenerate it. It holds a model-written German corpus with two aspects, a campaign that records
# growth, a "not covered" answer, a release with its credit, a noted backup, and the erasure of one writer.
STORED = Path(__file__).with_name("stored-0.2-own-tasks.zip")
LOOK = """
import json
from django.test import Client
from annotate.queries.erasures import remains_of

client = Client(headers={"Host": "localhost"})
client.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")
kinds = Campaign, Summary, Release, Erasure
pages = [each.get_absolute_url() for model in kinds for each in model.objects.all()]
remains = remains_of(Erasure.objects.get())
print(json.dumps({
    "statuses": sorted({client.get(page).status_code for page in [*pages, "/corpora/1/aspects/"]}),
    "language": Corpus.objects.get().language,
    "articles": Article.objects.count(),
    "verdicts": list(Summary.objects.order_by("pk").values_list("verdict", flat=True)),
    "growth": Summary.objects.earliest("pk").typing["growth"],
    "remains": [remains.releases[0].creator, remains.backups[0].path],
}))
"""


@pytest.mark.empty_home
def test_it_opens(lab, tmp_path):
    lab.run("restore", STORED)
    lab.run("backup", tmp_path / "again.zip")
    assert not changed_cells(tables(STORED), tables(tmp_path / "again.zip"))
    assert artifacts(tmp_path / "again.zip") == artifacts(STORED)
    assert json.loads(lab.python(LOOK)) == {
        "statuses": [200],
        "language": "de",
        "articles": 3,
        "verdicts": ["accept", "uncovered"],
        "growth": [[10, 30], [90, 200]],
        "remains": ["A lab", "/backups/earlier.zip"],
    }
