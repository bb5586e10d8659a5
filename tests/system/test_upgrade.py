"""An installation that release 0.1 left in the middle of its work opens with nothing lost or changed."""

import json
import zipfile
from pathlib import Path

import pytest

from tests.lab import Lab
from tests.system.test_backups import tables

pytestmark = pytest.mark.empty_home

# Made by release 0.1; never regenerate it. It holds a campaign with a writer's draft, a release, and two
# studies. The first has a paid crowd: two finishers whose bonuses are recorded as paid, one of them
# excluded, and a third person with a draft. In the second, 0.1 counted the ratings of someone who had left.
IN_USE = Path(__file__).with_name("stored-0.1-in-use.zip")
LOOK = """
import json
from annotate.queries import ratings, summaries
from annotate.queries.crowd import ledger
from tests.pages import PageClient

book = ledger(Recruitment.objects.get())
scores = [ratings.counted(study).values_list("value", flat=True) for study in Study.objects.order_by("pk")]
drafts = Lease.objects.filter(draft_revision=7).order_by("pk")
Lease.objects.filter(pk__in=drafts).update(expires_at="2100-01-01T00:00Z")
client = PageClient(headers={"Host": "localhost"})
print(json.dumps({
    "money": [book.cost, [[line.bonuses, line.promised, line.owed] for line in book.lines]],
    "accepted": summaries.accepted(Corpus.objects.get()).count(),
    "ratings": [[len(each), sum(each)] for each in scores],
    "pages": [client.get(lease.enrolment.get_absolute_url(), follow=True).text for lease in drafts],
}))
"""


def changed_cells(before, after):
    """The table and column of every stored value that differs, with the old and the new value."""
    changes = set()
    for table, rows in before.items():
        assert len(after[table]) >= len(rows), table
        for old, new in zip(rows, after[table], strict=False):
            changes |= {(table, name, old[name], new[name]) for name in old if old[name] != new[name]}
    return changes


def artifacts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.startswith("artifacts/")}


def check_upgrade(lab, folder):
    lab.run("restore", IN_USE)
    lab.run("backup", folder / "upgraded.zip")
    upgraded = tables(folder / "upgraded.zip")
    # Only who holds a slot changes: answers that do not count now wait as surplus.
    assert changed_cells(tables(IN_USE), upgraded) == {
        ("tables/annotate_lease.jsonl", "state", "released", "surplus"),
        ("tables/annotate_lease.jsonl", "state", "done", "surplus"),
        ("tables/annotate_slot.jsonl", "free", False, True),
    }
    assert artifacts(folder / "upgraded.zip") == artifacts(IN_USE)

    found = json.loads(lab.python(LOOK))
    # The figures that release 0.1 gave, except that it counted four ratings in the second study.
    assert found["money"] == [325, [[50, 0, 0], [50, 0, 0], [0, 25, 25]]]
    assert found["accepted"] == 3
    assert found["ratings"] == [[12, 33], [0, 0]]
    assert "Answers that no longer count: 1" in upgraded["tables/annotate_event.jsonl"][-1]["note"]
    writers_page, raters_page = found["pages"]
    assert "Half a draft 😀\nwith a break</textarea>" in writers_page
    assert "Unsure</textarea>" in raters_page


@pytest.mark.drill
def test_drafts_answers_payments_and_releases_survive_the_upgrade(lab, tmp_path):
    check_upgrade(lab, tmp_path)


@pytest.mark.drill
def test_they_survive_the_upgrade_on_postgresql(tmp_path, postgres_url):
    check_upgrade(Lab(tmp_path / "home", DATABASE_URL=postgres_url), tmp_path)
