"""The light install and Windows, both imitated by hiding modules."""

import os
import re
import subprocess
import sys
import tomllib

import pytest

from ctrlsum.installation import advice, advice_on
from tests import samples
from tests.lab import ROOT, Lab, client

LIGHT = tomllib.loads((ROOT / "light/pyproject.toml").read_text())
EXTRAS = LIGHT["tool"]["hatch"]["metadata"]["hooks"]["custom"]["extras"]
POSIX_ONLY = ["fcntl", "grp", "gunicorn", "pwd", "resource", "termios"]
HIDING = """
import os, sys
from importlib.machinery import BuiltinImporter, PathFinder

def hiding(find):
    return lambda name, *more, **options: None if name in HIDDEN else find(name, *more, **options)

for finder in (BuiltinImporter, PathFinder):
    finder.find_spec = hiding(finder.find_spec)
for name in HIDDEN:
    sys.modules.pop(name, None)
"""


def module_of(distribution):
    return distribution.removesuffix("-binary").replace("-", "_")


def lab_without(lab, modules, more=""):
    folder = lab.home.parent
    (folder / "sitecustomize.py").write_text(f"HIDDEN = {modules!r}\n{HIDING}\n{more}")
    return Lab(lab.home, PYTHONPATH=os.pathsep.join([str(folder), str(ROOT)]))


@pytest.fixture
def light(lab):
    hidden = [module_of(name) for names in EXTRAS.values() for name in names]
    return lab_without(lab, [*hidden, "pandas", "statsmodels", "tokenizers"])


def test_each_library_that_is_left_out_leads_to_its_extra():
    for extra, names in EXTRAS.items():
        for name in names:
            assert advice_on(ModuleNotFoundError(name=f"{module_of(name)}.part")) == advice(extra)
    assert advice_on(ModuleNotFoundError(name="a_typo")) == ""


def test_the_light_install_evaluates_and_says_what_a_model_needs(light, tmp_path):
    outputs = samples.whole_outputs_file(tmp_path)
    assert "/rate/" in light.run("evaluate", outputs, "--design", "quality", "--raters", "Ann").stdout
    articles = samples.articles_file(tmp_path)
    light.run("summarize", articles, "--system", "lead-3", "--out", "lead.jsonl")
    for command in ("summarize", "train"):
        refused = light.run(command, articles, "--out", "out.jsonl", check=False)
        assert refused.stderr.endswith(f"CommandError: {advice('models')}\n")


@pytest.mark.drill
def test_the_light_install_serves_the_demo(light):
    with light.up("--demo") as site, client(site.url, follow_redirects=True) as web:
        web.get(site.setup_link)
        account = {"username": "lead", "password1": "a long pass 42", "password2": "a long pass 42"}
        home = web.post(
            site.setup_link, data=account | {"csrfmiddlewaretoken": web.cookies["csrftoken"]}
        ).text
        rater, results = re.findall(r'<a class="card" href="([^"]+)"', home)
        assert "Thank you for rating" in web.get(rater).text
        page = web.get(results).text
        assert web.get(re.search(r'"([^"]+/plots/[^"]+)"', page)[1].replace("&amp;", "&")).is_success
        for address in ("topics", "campaigns", "trainings", "playground"):
            assert "sumlab-light[models]" in web.get(f"/corpora/1/{address}/").text
        assert "sumlab-light[parquet]" in web.get(results.replace("results/", "ratings.parquet")).text
        assert "sumlab-light[parquet]" in web.get("/corpora/1/releases/").text
        assert "light install" in web.get("/status/").text
    assert "Traceback" not in site.log.read_text()


def test_without_posix_the_file_commands_run_and_the_site_points_to_wsl(lab, tmp_path):
    no_calls = "for name in ('fork', 'killpg', 'nice', 'setsid', 'fchmod'): delattr(os, name)"
    lab = lab_without(lab, POSIX_ONLY, no_calls)
    assert "analyze" in lab.run("--help").stdout
    lab.run("evaluate", samples.whole_outputs_file(tmp_path), "--design", "quality", "--raters", "Ann")
    lab.run("backup", "all.zip")
    for command in (["up"], ["web"], ["worker", "checks"]):
        refused = lab.run(*command, check=False)
        assert refused.returncode == 1 and "wsl --install" in refused.stderr


def test_a_forked_server_finds_its_proxies_in_the_environment(lab):
    lab.env = {name: value for name, value in lab.env.items() if not name.lower().endswith("_proxy")}
    code = "from annotate.config.server import settle_proxies; settle_proxies()\n"
    # On macOS, Python asks the system only if this is empty.
    code += "from urllib.request import getproxies_environment; print(getproxies_environment())"
    assert lab.python(code) == "{'no': '*'}"


@pytest.mark.parametrize(
    ("pretence", "message"),
    [
        ("sys.platform = 'darwin'; platform.machine = lambda: 'x86_64'", "Intel processor.*make demo-light"),
        ("sys.platform = 'win32'", "wsl --install"),
        ("sys.version_info = types.SimpleNamespace(minor=14); sys.executable = '/bin/false'", "3.11 to 3.13"),
    ],
)
def test_an_unsupported_machine_gets_one_message(tmp_path, pretence, message):
    script = ROOT / "tools/make_venv.py"
    code = f"import platform, runpy, sys, types; made = runpy.run_path({str(script)!r})\n"
    code += f"{pretence}; made['main']()"
    done = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "env"], env={"PATH": ""}, capture_output=True, text=True
    )
    assert done.returncode == 1 and re.fullmatch(f".*{message}.*\n", done.stderr)
    assert not (tmp_path / "env").exists()
