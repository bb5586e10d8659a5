"""CONTRIBUTING.md's example of a new kind of question works as written, from its form to its results."""

import json
import re
import shutil
import sys

import pytest

from tests.lab import ROOT, Lab

USE_IT = """
import io, json, pathlib, openpyxl
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from annotate.actions import rating
from annotate.actions.projects import project_named
from annotate.models import Role
from tests import build
from tests.pages import PageClient

lead = User.objects.create_superuser("lead")
project_named().members.get_or_create(user=lead, role=Role.OWNER)
owner, browser = PageClient(headers={"Host": "localhost"}), PageClient(headers={"Host": "localhost"})
owner.force_login(lead, "django.contrib.auth.backends.ModelBackend")
corpus = build.study(pathlib.Path.cwd()).corpus
found = {"offered": "Wrong passages" in owner.get(reverse("studies", args=[corpus.pk])).text}
chosen = {"systems": ["alpha", "beta"], "check_every": 0}
owner.post(reverse("new_study", args=[corpus.pk, "passage"]), chosen)
study = build.opened(Study.objects.latest("pk"))
on_the_page, in_a_spreadsheet = build.invite(study, 2)

def answer_for(text):
    return text[4:9] if Candidate.objects.filter(text=text, system="beta").exists() else "None"

while lease := rating.next_lease(on_the_page):
    path, page = reverse("answer", args=[on_the_page.key, lease.pk]), on_the_page.get_absolute_url()
    found["refusal"] = browser.post(path, {"1-1": "<b>absent", "1-2": "none"}, page=page).text
    answers = {question.name: answer_for(question.text) for question in build.sheet(lease).questions}
    assert browser.post(path, answers, page=page).status_code == 302

path = reverse("spreadsheet", args=[in_a_spreadsheet.key])
book = openpyxl.load_workbook(io.BytesIO(browser.post(path, {"download": ""}).content))
for row in book["Part 1"].iter_rows(min_row=2):
    row[5].value = answer_for(row[4].value)
book.save(file := io.BytesIO())
browser.post(path, {"file": SimpleUploadedFile("mine.xlsx", file.getvalue())})

url = study.get_absolute_url()
found["results"] = " ".join(owner.get(url + "results/").text.split())
found["rows"] = [json.loads(line) for line in owner.get(url + "ratings.jsonl").text.splitlines()]
found["header"] = owner.get(url + "ratings.csv").text.splitlines()[0]
print(json.dumps(found))
"""


def with_the_example(folder):
    """A copy of the product, changed as CONTRIBUTING.md says."""
    section = (ROOT / "CONTRIBUTING.md").read_text("utf-8").split("## Adding a kind of question")[1]
    module, registration = re.findall(r"```python\n(.*?)```", section, re.DOTALL)[:2]
    for name in ("annotate", "templates", "tests"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", "*.zip"))
    shutil.copy(ROOT / "manage.py", folder)
    kinds = folder / "annotate" / "designs" / "kinds"
    (kinds / "passage.py").write_text(module, "utf-8")
    with (kinds / "__init__.py").open("a", encoding="utf-8") as registry:
        registry.write(f"from annotate.designs.kinds import passage\n{registration}")
    return Lab(folder / "home", sumlab=(sys.executable, str(folder / "manage.py")))


@pytest.mark.drill
def test_one_module_and_one_line_add_a_kind_of_question(tmp_path):
    lab = with_the_example(tmp_path)
    lab.run("migrate")
    found = json.loads(lab.run("shell", "-v", "0", "-c", USE_IT).stdout)

    assert found["offered"]
    assert "Copy words from the summary" in found["refusal"] and "&lt;b&gt;absent" in found["refusal"]
    rows = [(row["system"], row["score"], row["error_start"], row["error_end"]) for row in found["rows"]]
    assert sorted(rows) == [("alpha", 1, None, None)] * 4 + [("beta", 0, 4, 9)] * 4
    assert found["header"].endswith("error_start,error_end")
    assert "Supported was judged by copying out any unsupported words." in found["results"]
    assert "alpha (100.0%) was rated best" in found["results"]
