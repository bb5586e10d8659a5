"""The public commands, each in a new home with no server."""

import json

import pytest

from tests import samples
from tests.samples import read_csv, write_csv
from tests.shared import shared_file


def test_a_newts_file_goes_in_twice_and_comes_out_once(lab, tmp_path):
    path, out = write_csv(tmp_path / "in.csv", samples.newts_rows()), tmp_path / "out.csv"
    assert "summaries 6" in lab.run("ingest", path, "--corpus", "news").stdout
    assert "All were there already" in lab.run("ingest", path, "--corpus", "news").stdout
    lab.run("export", "news", "--format", "newts", "--out", out, "--manifest", tmp_path / "manifest.json")
    assert read_csv(out) == read_csv(path)
    assert json.loads((tmp_path / "manifest.json").read_text())["summaries"] == 6
    assert "Choose from: news" in lab.run("export", "other", "--out", out, check=False).stderr


@pytest.mark.parametrize("command", [["ingest", "--corpus", "news"], ["audit", "--out", "out.jsonl"]])
def test_bad_input_gets_one_line_with_file_row_and_cause(lab, tmp_path, command):
    rows = samples.newts_rows()
    rows[2][3] = ""
    done = lab.run(*command, write_csv(tmp_path / "in.csv", rows), check=False)
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1
    assert "in.csv, row 3: 'article' is empty" in done.stderr
    assert not (lab.home / "out.jsonl").exists()


@pytest.mark.drill
def test_audit_writes_a_line_for_each_summary(lab, tmp_path):
    lab.run("audit", write_csv(tmp_path / "in.csv", samples.newts_rows()), "--out", "out.jsonl")
    lines = [json.loads(line) for line in (lab.home / "out.jsonl").read_text().splitlines()]
    assert [(line["AssignmentId"], line["which"]) for line in lines] == [
        (f"A{n}", w) for n in range(3) for w in (1, 2)
    ]
    assert lines[0]["verdict"] == "accept" != lines[-1]["verdict"]
    assert {"length", "copy"} <= {check["name"] for check in lines[0]["checks"]}
    assert all(
        check["outcome"] in ("pass", "flag", "fail") and check["reason"] for check in lines[-1]["checks"]
    )


def test_analyze_takes_any_column_names_and_will_not_mix_criteria(lab, tmp_path):
    rows = [["Doc", "Who", "Model", "Criterion", "Mark"]]
    rows += [
        [d, w, m, c, f"{d + w + len(m)},0"]
        for d in (0, 1)
        for w in (0, 1, 2)
        for m in ("a", "bb")
        for c in "XY"
    ]
    path = write_csv(tmp_path / "r.csv", rows, delimiter=";")
    command = [
        "analyze",
        path,
        "--item",
        "doc",
        "--rater",
        "who",
        "--system",
        "model",
        "--score",
        "mark",
        "--json",
    ]
    assert "mixes criteria" in lab.run(*command, check=False).stderr
    result = json.loads(lab.run(*command, "--where", "criterion=X").stdout)
    assert (result["systems"]["a"]["mean"], result["systems"]["bb"]["mean_of_medians"]) == (2.5, 3.5)
    assert {"a", "b", "p_welch", "p_adjusted"} <= result["pairs"][0].keys()


@pytest.mark.drill
def test_analyze_reproduces_the_published_coherence_study(lab):
    def analyze(name, score):
        columns = ["--item", "document", "--rater", "annotator", "--system", "system", "--score", score]
        return json.loads(lab.run("analyze", shared_file(f"ratings/{name}"), *columns, "--json").stdout)

    likert = analyze("coherence_likert.csv", "score")
    assert [round(system["mean"], 2) for system in likert["systems"].values()] == [
        5.25,
        4.81,
        4.33,
        4.17,
        3.52,
    ]
    assert round(likert["alpha_ordinal"], 2) == 0.22
    assert round(analyze("coherence_rank.csv", "rank")["alpha_ordinal"], 2) == 0.43


def test_the_web_process_loads_no_model_library(lab):
    code = """
import importlib, pkgutil, annotate.views, annotate.config.wsgi, annotate.config.urls
light = {"scipy.special", "pandas", "matplotlib", "openpyxl", "pyarrow"} & sys.modules.keys()
for module in pkgutil.iter_modules(annotate.views.__path__, "annotate.views."):
    importlib.import_module(module.name)
from ctrlsum.systems.names import menu, read_name
for name in [*menu(), "ctrlsum:weights,beams=2", "prompt,steer=1", "pplm"]:
    read_name(name)
print(sorted(light), sorted({"torch", "transformers", "gensim"} & sys.modules.keys()))
"""
    assert lab.python(code) == "[] []"


def test_a_bad_setting_is_named(lab):
    lab.env["SUMLAB_URL"] = "lab.example.org"
    assert lab.run("--help", check=False).stderr.startswith("sumlab: SUMLAB_URL must look like")


@pytest.mark.drill
def test_summarize_keeps_each_row_and_score_marks_an_oracle(lab, tmp_path):
    rows = [["id", "article", "control", "value", "reference", "mine"]]
    rows += [
        [a["id"], a["text"], "length", v, a["reference"], "kept"]
        for a in samples.ARTICLES[:3]
        for v in (1, "oracle")
    ]
    lab.run("summarize", write_csv(tmp_path / "in.csv", rows), "--out", "out.jsonl", "--system", "lead-3")
    asked, oracle = [json.loads(line) for line in (lab.home / "out.jsonl").read_text().splitlines()][:2]
    assert (asked["id"], asked["mine"], asked["system"]) == ("flooded-line", "kept", "lead-3")
    assert asked["summary"].endswith("until Friday.") and "oracle" not in asked["signature"]
    assert (oracle["value"], oracle["oracle"]) == ("0", True) and oracle["signature"].endswith("|oracle")
    results = json.loads(lab.run("score", "out.jsonl", "--json").stdout)["results"]
    assert [(each["oracle"], each["metrics"]["copied_whole"]["value"]) for each in results] == [
        (False, 100),
        (True, 100),
    ]
    rows[2][2] = "size"
    done = lab.run("summarize", write_csv(tmp_path / "in.csv", rows), "--out", "bad.jsonl", check=False)
    assert "in.csv, row 3: 'control' is 'size'. Choose from" in done.stderr


@pytest.mark.drill
def test_how_a_file_was_read_goes_to_stderr_even_in_an_ascii_locale(lab, tmp_path):
    lab.env |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    rows = [["Story", "system", "summary", "rater", "score"]]
    rows += [[f"Story {n}.", s, f"By {s}.", r, n] for n in (1, 2, "NA") for s in ("Zoë", "b") for r in "xy"]
    path = write_csv(tmp_path / "r.csv", rows)
    done = lab.run("import-study", path, "--corpus", "news", "--map", "article=Story")
    assert "has 8 ratings" in done.stdout and "Column 'Story': article" in done.stderr
    done = lab.run("analyze", path, "--map", "item=Story", "--json")
    assert json.loads(done.stdout)["systems"]["Zoë"]["mean"] == 1.5
    assert "Missing scores left out: 4 (rows 10, 11, 12, 13)" in done.stderr
