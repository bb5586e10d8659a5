"""Chat models, judges and faithfulness from the command line."""

import json
import subprocess
import sys

import httpx
import pytest

from tests import chat, samples
from tests.lab import free_port, listening, running, wait_for
from tests.shared import shared_file

SMALL = "HuggingFaceTB/SmolLM2-360M-Instruct"


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.drill
def test_summarize_estimates_keeps_to_its_cap_and_records_a_refusal(lab, tmp_path, chat_server):
    articles, out = samples.articles_file(tmp_path, 3), tmp_path / "out.jsonl"
    lab.env |= {"OPENAI_BASE_URL": chat_server.url, "OPENAI_API_KEY": chat.KEY}
    refused = samples.ARTICLES[1]["text"]
    chat_server.script = lambda prompt: (
        chat.completion("I can't help.") if refused in prompt else chat.first_sentence(prompt)
    )
    command = ["summarize", articles, "--out", out, "--system", "chat:llama3:8b"]
    stopped = lab.run(*command, "--cap", 100, check=False)
    assert "3 calls" in stopped.stderr and "Nothing was sent" in stopped.stderr
    assert stopped.returncode and not chat_server.calls and not out.exists()
    assert "With no summary: 1" in lab.run(*command).stdout
    assert [row["failure"] for row in lines(out)] == ["", "refused", ""] and chat.KEY not in out.read_text()
    (scored,) = json.loads(lab.run("score", out, "--json").stdout)["results"]
    assert scored["metrics"]["rouge1"]["n"] == 2 and scored["empty"] == 0


@pytest.mark.drill
def test_validate_gives_the_published_figures(lab):
    published = {
        "gemini_flash": (0.31, 0.67),
        "gemini_pro": (0.08, 0.63),
        "gpt-4o": (0.69, 0.76),
        "llama-31": (0.15, 0.67),
        "gpt-4o-mini": (0.92, 0.80),
        "mistral-v03": (0.15, 0.67),
    }
    command = ["validate", shared_file("ratings/judges_prompts.csv"), "--epsilon", 0.15, "--json", "--judges"]
    found = json.loads(lab.run(*command, ",".join(published)).stdout)["judges"]
    assert {
        name: (round(each["winning_rate"], 2), round(each["advantage"], 2)) for name, each in found.items()
    } == published
    alone = json.loads(lab.run(*command, "gpt-4o").stdout)
    assert alone["judges"]["gpt-4o"] == found["gpt-4o"] and len(alone["models_left_out"]) == 5


@pytest.mark.drill
def test_a_rater_that_the_file_calls_a_model_never_passes_for_a_person(lab, tmp_path):
    raters = {"Ann": "human", "Bo": "human", "Cy": "human", "first": "llm", "second": "llm"}
    rows = [[n, "a", name, kind, 1 + n % 5] for n in range(30) for name, kind in raters.items()]
    path = samples.write_csv(tmp_path / "mixed.csv", [["item", "system", "rater", "kind", "score"], *rows])
    command = ["validate", path, "--judges", "first"]
    assert len(json.loads(lab.run(*command, "--json").stdout)["judges"]["first"]["people"]) == 3
    assert "marks them as models: 'second'" in lab.run(*command).stdout
    as_typed = json.loads(lab.run(*command, "--json", "--ignore", "kind").stdout)
    assert len(as_typed["judges"]["first"]["people"]) == 4
    for shape in ("--json", "--latex"):
        assert "include raters that seem to be models" in lab.run("analyze", path, shape).stdout


def test_validate_reads_a_column_for_each_rater_and_names_an_unknown_judge(lab, tmp_path):
    rows = [["item", "Ann", "Bo", "Cy", "GPT"], *([n, *[1 + n % 5] * 4] for n in range(30))]
    command = ["validate", samples.write_csv(tmp_path / "wide.csv", rows, delimiter=";"), "--json"]
    command += [part for name in rows[0][1:] for part in ("--score", name)]
    assert json.loads(lab.run(*command, "--judges", "gpt").stdout)["judges"]["gpt"]["winning_rate"] == 1
    assert "no rater 'Claude'" in lab.run(*command, "--judges", "Claude", check=False).stderr


@pytest.mark.drill
def test_score_writes_each_row_with_its_faithfulness(lab, tmp_path):
    article = "The council met on Monday. It voted to close the old bridge until June. Nobody was hurt."
    summaries = ["The council voted to shut the bridge.", "The council voted to keep the bridge open.", ""]
    rows = [["id", "article", "summary"], *([f"s{n}", article, text] for n, text in enumerate(summaries))]
    lab.run(
        "score",
        samples.write_csv(tmp_path / "in.csv", rows),
        "--faithfulness",
        "--out",
        out := tmp_path / "out.jsonl",
    )
    true, false, empty = lines(out)
    assert true["faithfulness"] > 0.5 > false["faithfulness"] > empty["faithfulness"] == 0
    assert false["id"] == "s1" and "close the old bridge" in false["faithfulness_by_sentence"][0]["passage"]


PEOPLE = """
from tests import build

study = build.opened(Study.objects.get())
for rater in build.invite(study, 3):
    build.rate_all(rater, lambda sheet: {each.name: int(len(each.text) % 3 > 0) for each in sheet.questions})
"""


@pytest.mark.drill
def test_generate_judge_sample_and_report_against_a_real_server(lab, tmp_path):
    """The people's answers are simulated."""
    port, log = free_port(), tmp_path / "server.log"
    serve = [sys.executable, "-m", "transformers.cli.transformers", "serve", SMALL, "--host", "127.0.0.1"]
    rows = [
        ["id", "article"],
        *([each["id"], ". ".join(each["text"].split(". ")[:4])] for each in samples.ARTICLES[:5]),
    ]
    articles, outputs = samples.write_csv(tmp_path / "short.csv", rows), tmp_path / "outputs.jsonl"
    with (
        log.open("w") as out,
        running(
            [*serve, "--port", str(port), "--dtype", "float32"], stdout=out, stderr=subprocess.STDOUT
        ) as server,
    ):
        wait_for(lambda: listening(port) or server.poll() is not None, "the model's server", 900)
        assert httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success, log.read_text()
        lab.run("endpoint", "add", "local", f"http://127.0.0.1:{port}/v1", "--parallel", 1, "--timeout", 600)
        lab.run("summarize", articles, "--out", outputs, "--system", f"chat:{SMALL},max_tokens=200")
        written = [row for row in lines(outputs) if not row["failure"]]
        assert len(written) >= 3 and all(len(row["summary"].split()) > 5 for row in written)
        lab.run("evaluate", outputs, "--design", "factual", "--items", 2, "--raters", 3, "--draft")
        judging = ["judge", 1, "--model", f"chat:{SMALL},max_tokens=60", "--name", "small", "--json"]
        lab.run(*judging)
    # The server has gone, so the same command again can only be using what it has.
    lab.python(PEOPLE)
    (report,) = json.loads(lab.run(*judging).stdout)["judges"]
    assert "Model-labelled" in report["provenance"] and f"and {len(written) - 2} more" in report["method"]
    (result,) = report["results"]
    (system,) = result["groups"][0]["systems"].values()
    assert result["with_people"]["pairs"] > 0 and "cannot be tested" in result["verdict"]
    assert system["sample"] == 2 and system["rest"] > 0 and system["corrected"] == system["people"]
