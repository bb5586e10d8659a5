"""Release 0.1's payments keep their amounts, and its unrecorded rewards are neither paid nor owed unasked."""

import json
from pathlib import Path

import pytest

from tests.lab import Lab

pytestmark = pytest.mark.empty_home

# Made by release 0.1; never regenerate it. Everyone is promised 1.00 and 0.25 a task, for two tasks.
# By a plain link: three were recorded as paid 0.50 and then a top-up of 0.50, and the third was erased;
# three more finished slowly; one did a single task. On Prolific: one is approved and had 0.30 of their
# bonus there, one was marked as paid and has a cancelled approval, one's bonus has no reply, one's is
# queued, and one's is owed.
STORED = Path(__file__).with_name("stored-0.1-pay.zip")
# What release 0.1's own ledger gave: the cost, the wage, and each person's bonuses, promised and owed.
PLAIN_LINK = [1625, 600, [[100, 0, 100], [100, 0, 100], [100, 0, 0], *[[0, 50, 200]] * 3, [0, 25, 25]]]
ON_PROLIFIC = [750, 9000, [*[[50, 0, 0]] * 4, [0, 50, 50]]]
LOOK = """
import json
from annotate.queries.crowd import ledger
from tests.pages import PageClient

def signed_in(name):
    client = PageClient(headers={"Host": "localhost"})
    client.force_login(User.objects.get(username=name), "django.contrib.auth.backends.ModelBackend")
    return client

def totals(recruitment):
    book = ledger(recruitment)
    return [book.earned, book.paid, book.on_its_way, book.owed, book.overpaid]

owner, viewer = signed_in("lead"), signed_in("viewer")
plain, prolific = Recruitment.objects.order_by("pk")
found = {
    "as before": [
        [book.cost, book.wage, [[line.bonuses, line.promised, line.owed] for line in book.lines]]
        for book in (ledger(plain), ledger(prolific))
    ],
    "totals": [totals(plain), totals(prolific)],
    "batches": list(plain.batches.order_by("number").values_list("state", flat=True)),
    "file": owner.get(f"/pools/{plain.pool_id}/payments.csv").text,
    "prolific page": owner.get(prolific.get_absolute_url()).text,
    "logs": [each.get(Project.objects.get().get_absolute_url()).text for each in (owner, viewer)],
}
paid_already = [visit.pk for visit in plain.visits.order_by("pk")[:2]]
owner.post(plain.get_absolute_url(), {"record_earlier": 3, "visit": paid_already})
found["answered"] = totals(plain)
print(json.dumps(found))
"""


def check_upgrade(lab):
    lab.run("restore", STORED)
    found = json.loads(lab.python(LOOK))
    assert found["as before"] == [PLAIN_LINK, ON_PROLIFIC]
    assert found["totals"] == [[1625, 300, 500, 825, 0], [750, 200, 500, 50, 0]]
    assert found["batches"] == ["paid", "paid", "open"]
    assert {line.split(",")[3] for line in found["file"].splitlines()} == {"reward", "0.00"}
    assert found["answered"] == [1625, 500, 0, 1125, 0]

    page = " ".join(found["prolific page"].split())
    assert "Approval not sent" in page and "We will not ask again" in page and "No bonus was sent" not in page
    assert "Bonuses of $0.50 are ordered, but have not been sent" in page
    for_owner, for_viewer = found["logs"]
    for secret in ("GBP 1.50", "USD 0.50", "“b1”"):
        assert secret in for_owner and secret not in for_viewer


@pytest.mark.drill
def test_payments_survive_the_upgrade(lab):
    check_upgrade(lab)


@pytest.mark.drill
def test_payments_survive_the_upgrade_on_postgresql(tmp_path, postgres_url):
    check_upgrade(Lab(tmp_path / "home", DATABASE_URL=postgres_url))
