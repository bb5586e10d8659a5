"""The examples of docs/extending.md and CONTRIBUTING.md work as written, in real processes."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests import samples
from tests.lab import ROOT, Lab

# Each script below starts with this, and prints `found` at its end.
SITE = """
import json, pathlib
from django.urls import reverse
from annotate.actions.projects import project_named
from annotate.models import Role
from ctrlsum.checks import POLICIES, Attempt, Policy, Reading, TopicBrief, judge
from tests import build
from tests.pages import PageClient

lead = User.objects.get_or_create(username="lead", is_superuser=True)[0]
project_named().members.get_or_create(user=lead, role=Role.OWNER)
owner = PageClient(headers={"Host": "localhost"})
owner.force_login(lead, "django.contrib.auth.backends.ModelBackend")
campaign = Campaign.objects.first() or build.campaign(pathlib.Path.cwd())
corpus = campaign.corpus
found = {}

def page(name, pk=corpus.pk):
    return " ".join(owner.get(reverse(name, args=[pk])).text.split())

def experiment(**fields):
    form = {"form": "ExperimentForm", "systems": [], "articles": 3, "seed": 0}
    return owner.post(reverse("systems", args=[corpus.pk]), form | fields)

def finding(name, summary, policy):
    topic = TopicBrief(1, "bridge, river", "river bridges", "")
    article = "The council said that the bridge over the river will be closed for the whole of the winter."
    reading = Reading((), (), (0.9,), (0.5, 0.5), (0.5, 0.5), 0.0)
    findings, _ = judge(Attempt(article, (topic, topic), (summary, "")), (reading, reading), policy)
    (one,) = [each for each in findings if each.name == name]
    return [one.outcome, one.reason, one.signature]
"""


def on_the_site(lab, script):
    return json.loads(lab.run("shell", "-v", "0", "-c", f"{SITE}{script}\nprint(json.dumps(found))").stdout)


def code_blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def lab_with(folder, *paths):
    lab = Lab(folder / "home", PYTHONPATH=os.pathsep.join(map(str, [*paths, ROOT])))
    lab.run("migrate")
    return lab


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder into which pip has installed the example package."""
    folder = tmp_path_factory.mktemp("plugin")
    text = (ROOT / "docs" / "extending.md").read_text("utf-8")
    source = folder / "sumlab-example"
    source.mkdir()
    (source / "pyproject.toml").write_text(code_blocks(text, "toml")[0], "utf-8")
    (source / "sumlab_example.py").write_text(code_blocks(text, "python")[0], "utf-8")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    command = [sys.executable, "-m", "pip", "install", *offline, "--target", folder / "site", source]
    subprocess.run(command, check=True, capture_output=True)
    return folder / "site"


@pytest.mark.drill
def test_the_example_package_works_in_the_commands(installed, tmp_path):
    lab = Lab(tmp_path / "home", PYTHONPATH=os.pathsep.join([str(installed), str(ROOT)]))
    article = "Ann came home. Ann saw Ann. Bo left."
    rows = [["article", "control", "value"], [article, "none", ""], [article, "entity", "Ann"]]
    requests, out = samples.write_csv(tmp_path / "requests.csv", rows), tmp_path / "outputs.jsonl"
    lab.run("summarize", requests, "--system", "ending,sentences=1", "--out", out)
    outputs = [json.loads(line) for line in out.read_text().splitlines()]
    assert [output["summary"] for output in outputs] == ["Bo left.", "Ann saw Ann."]
    assert outputs[0]["signature"] == "method:ending|control:none|sentences:1|plugin:sumlab-example 1.0"

    report = json.loads(lab.run("score", out, "--json").stdout)
    variety = {result["control"]: result["metrics"]["variety"]["value"] for result in report["results"]}
    assert variety == {"none": 100, "entity": pytest.approx(200 / 3)}
    assert report["signature"].endswith("|variety:plugin sumlab-example 1.0")

    samples.write_csv(requests, [*rows, [article, "length", "2"]])
    refused = lab.run("summarize", requests, "--system", "ending", "--out", out, check=False)
    assert "ending does not support the control 'length'. It supports: none, entity." in refused.stderr


@pytest.mark.drill
def test_the_example_package_works_on_the_site_and_its_removal_is_noticed(installed, tmp_path):
    found = on_the_site(
        lab_with(tmp_path, installed),
        """
import sys
found["menus"] = [page("systems"), page("playground")]
found["policy"] = page("policy")
found["refusal"] = experiment(systems=["ending"], tasks=["length"]).text
found["left_behind"] = Experiment.objects.count()
found["libraries"] = sorted({"torch", "transformers"} & sys.modules.keys())
found["finding"] = finding("shouting", "THE BRIDGE IS SHUT.", Policy.from_json(campaign.policy))
experiment(systems=["ending"], tasks=["none"])
build.run_jobs("experiment")
found["results"] = page("experiment", Experiment.objects.get().pk)
""",
    )
    assert all("The last sentences (controls: none, entity)" in menu for menu in found["menus"])
    assert 'name="shouting_fail_at" value="0.8"' in found["policy"]
    assert "does not support the control" in found["refusal"] and found["left_behind"] == 0
    assert found["libraries"] == []
    assert found["finding"] == [
        "fail",
        "Please turn caps lock off.",
        "shouting|v1|flag:0.3|fail:0.8|plugin:sumlab-example 1.0",
    ]
    assert "Distinct words (%)" in found["results"]

    found = on_the_site(
        lab_with(tmp_path),
        """
found["campaign"] = page("campaign", campaign.pk)
found["results"] = page("experiment", Experiment.objects.get().pk)
from annotate.actions import work, writing
from modelsvc import runner
from tests import samples
writing.submit(work.claim(build.writer(campaign)), 1, samples.GOOD)
runner.execute(Job.objects.get(kind="check").pk)
found["error"] = Job.objects.get(kind="check").error
found["verdicts"] = list(Summary.objects.exclude(submission__lease=None).values_list("verdict", flat=True))
""",
    )
    assert "needs checks that are not installed: shouting" in found["campaign"]
    assert "needs checks that are not installed: shouting" in found["error"]
    assert found["verdicts"] == ["pending", "pending"]
    assert "?metric=variety" in found["results"]


@pytest.mark.drill
@pytest.mark.parametrize(
    ("added", "cause"),
    [
        ("import a_missing_library", "No module named 'a_missing_library'"),
        ("import gensim", "Its module imports gensim. Import that inside the function that uses it."),
    ],
)
def test_a_broken_plugin_stops_sumlab_with_one_line(installed, tmp_path, added, cause):
    site = shutil.copytree(installed, tmp_path / "site")
    with (site / "sumlab_example.py").open("a", encoding="utf-8") as module:
        module.write(added)
    lab = Lab(tmp_path / "home", PYTHONPATH=os.pathsep.join([str(site), str(ROOT)]))
    done = lab.run("migrate", check=False)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert line.startswith("sumlab: The plugin sumlab-example 1.0 is broken.") and line.endswith(cause)


def follow(heading, copy):
    """Save a section's module where it says, and register it in the file that it names."""
    section = (ROOT / "CONTRIBUTING.md").read_text("utf-8").split(f"## {heading}\n")[1]
    module_path, catalogue_path = re.findall(r"`(ctrlsum/\S+\.py)`", section)[:2]
    module, registration = code_blocks(section, "python")[:2]
    (copy / module_path).write_text(module, "utf-8")
    package, _, name = module_path.removesuffix(".py").replace("/", ".").rpartition(".")
    with (copy / catalogue_path).open("a", encoding="utf-8") as catalogue:
        catalogue.write(f"from {package} import {name}\n{registration}")


@pytest.mark.drill
def test_one_module_and_one_line_add_a_system_and_a_check(tmp_path):
    on_the_site(lab_with(tmp_path), "")  # This opens a campaign before the check exists.
    copy = tmp_path / "copy"
    shutil.copytree(ROOT / "ctrlsum", copy / "ctrlsum", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "manage.py", copy)
    follow("Adding a system", copy)
    follow("Adding a check", copy)
    found = on_the_site(
        Lab(tmp_path / "home", (sys.executable, str(copy / "manage.py")), PYTHONPATH=str(ROOT)),
        """
found["menu"] = page("systems")
found["bad_option"] = experiment(others="matching,beams=2", tasks=["entity"]).text
found["bad_control"] = experiment(systems=["matching"], tasks=["none"]).text
experiment(others="matching,sentences=1", tasks=["entity"])
build.run_jobs("experiment")
found["named"] = Result.objects.get().figures["entity_success"]["value"]

found["campaign"] = page("campaign", campaign.pk)
found["policy"] = page("policy")
opinion = "I think that my bridge is shut."
found["new"] = finding("first_person", opinion, POLICIES["default"])
found["old"] = finding("first_person", opinion, Policy.from_json(campaign.policy))
owner.post(reverse("policy", args=[corpus.pk]), {"first_person_flag_at": 3, "apply": ""})
found["saved"] = Corpus.objects.get().policy["rules"]["first_person"]["flag_at"]
""",
    )
    assert "Matching sentences" in found["menu"]
    assert "It takes: sentences." in found["bad_option"]
    assert "It supports: keywords, entity." in found["bad_control"]
    assert found["named"] > 80

    assert 'name="first_person_flag_at" value="2"' in found["policy"] and found["saved"] == 3
    assert found["new"][:2] == ["flag", "Please leave out your own opinions."]
    assert found["old"][1:] == ["Not run: the policy does not mention this check.", "first_person|not run"]
    assert "does not run them: first_person" in found["campaign"]
