"""Backups, and the data of the first release, which every later one must open whole."""

import json
import zipfile
from pathlib import Path

import pytest

from tests.lab import Lab

# Never regenerate it. A release that changes what is stored adds a fixture of its own.
FIRST_RELEASE = Path(__file__).with_name("stored-0.1.zip")
OPEN_EVERYTHING = """
from django.test import Client
from annotate.actions import crowd, work
from annotate.queries import datasets
from annotate.queries.crowd import ledger
from ctrlsum.topics.lda import TopicModel
from modelsvc import artifacts
client = Client(headers={"Host": "localhost"})
client.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")
for model in Project, Corpus, TopicSet, Campaign, Summary, Release, Training, Experiment, Study, Recruitment:
    assert client.get(model.objects.first().get_absolute_url()).status_code == 200, model
assert "Control Accuracy" in client.get(Study.objects.get().get_absolute_url() + "results/").text
assert TopicModel.load(artifacts.folder(Campaign.objects.get().topic_model)).ids
assert work.claim(crowd.enter(Campaign.objects.get().pool))
tables = [len(list(datasets.frozen(Release.objects.get(), name))) for name in ("summaries", "ratings")]
print(*tables, ledger(Recruitment.objects.get()).cost, Enrolment.objects.first().get_absolute_url())
"""


def tables(path):
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.startswith("tables/")]
        return {name: [json.loads(line) for line in archive.open(name)] for name in names}


@pytest.mark.drill
@pytest.mark.empty_home
def test_the_first_releases_data_opens_and_moves_from_sqlite_to_postgresql(lab, tmp_path, postgres_url):
    lab.run("restore", FIRST_RELEASE)
    assert "has data already" in lab.run("restore", FIRST_RELEASE, check=False).stderr
    lab.run("backup", tmp_path / "sqlite.zip")
    moved = Lab(tmp_path / "moved", DATABASE_URL=postgres_url)
    moved.run("restore", tmp_path / "sqlite.zip")
    moved.run("backup", tmp_path / "postgres.zip")
    assert tables(tmp_path / "sqlite.zip") == tables(tmp_path / "postgres.zip")
    assert (
        moved.python(OPEN_EVERYTHING)
        == "6 24 125 /write/62b8f78ff8118af2_sQfMOT66NI9YtFfRSYSm4OeftP1h1Xxx7T1AR2aFi2s/"
    )


def test_a_backup_is_of_one_moment_and_stops_no_writer(lab):
    code = """
import threading
from annotate.actions import backups
with backups._snapshot():
    before = Project.objects.count()
    writer = threading.Thread(target=Project.objects.create)
    writer.start(), writer.join(120)
    during = Project.objects.count()
print(before, during, Project.objects.count())
"""
    assert lab.python(code) == "0 0 1"


@pytest.mark.drill
@pytest.mark.empty_home
def test_ctrl_c_as_a_restore_commits_leaves_the_rows_with_their_key(lab):
    code = f"""
from django.core.management import CommandError, call_command
from django.db import connection

commit = connection.commit

def commit_and_interrupt():
    commit()
    if "auth_user" in connection.introspection.table_names() and User.objects.exists():
        raise KeyboardInterrupt

connection.commit = commit_and_interrupt
try:
    call_command("restore", {str(FIRST_RELEASE)!r})
except CommandError as error:
    print(error.returncode)
"""
    assert lab.python(code) == "130"
    lab.run("migrate")
    assert lab.python(OPEN_EVERYTHING).endswith("_sQfMOT66NI9YtFfRSYSm4OeftP1h1Xxx7T1AR2aFi2s/")


def test_a_restore_under_a_running_site_is_refused_with_advice(lab):
    lab.python("from django.utils.timezone import now; Worker.objects.create(name='w', seen_at=now())")
    key = (lab.home / "secret.key").read_text()
    assert "Stop it, restore, and start it again" in lab.run("restore", FIRST_RELEASE, check=False).stderr
    assert (lab.home / "secret.key").read_text() == key
