"""Potato, in an environment of its own, on the same task."""

import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from load.browser import Browser
from tests.lab import free_port, listening, running, wait_for

VERSION = "2.12.1"
SCHEMES = [f"{criterion}_{n}" for n in (1, 2, 3) for criterion in ("accuracy", "relevance")]


def installed() -> Path:
    folder = user_cache_path("sumlab") / f"potato-{VERSION}"
    if not (folder / "bin/potato").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run(
            [folder / "bin/pip", "install", "-q", f"potato-annotation=={VERSION}"],
            check=True,
            stdout=sys.stderr,
        )
    return folder / "bin/potato"


@contextmanager
def serving(folder: Path, items: Sequence[dict[str, str]]) -> Iterator[tuple[int, int]]:
    """Run Potato on these items, and yield its port and its process id."""
    (folder / "items.jsonl").write_text("".join(json.dumps(item) + "\n" for item in items))
    scale = {"annotation_type": "likert", "size": 5, "min_label": "Poor", "max_label": "Good"}
    config = {
        "annotation_task_name": "Rate",
        "task_dir": ".",
        "output_annotation_dir": "out",
        "data_files": ["items.jsonl"],
        "item_properties": {"id_key": "id", "text_key": "article"},
        "user_config": {"allow_all_users": True, "users": []},
        "assignment_strategy": "random",
        "num_annotators_per_item": 3,
        "instance_display": {
            "fields": [{"key": key, "type": "text", "label": key} for key in items[0] if key != "id"]
        },
        "annotation_schemes": [scale | {"name": name, "description": name} for name in SCHEMES],
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    port = free_port()
    command = [installed(), "start", "config.yaml", "-p", str(port), "--host", "127.0.0.1"]
    with (folder / "log").open("w") as log, running(command, cwd=folder, stdout=log, stderr=log) as process:
        wait_for(lambda: listening(port) or process.poll() is not None, "Potato")
        assert process.poll() is None, (folder / "log").read_text()
        yield port, process.pid


def rater(port: int, number: int) -> Callable[[], bool]:
    """Signs up, and returns a function that does one cycle, or says that none is left."""
    browser = Browser(port)
    browser.post("/register", {"email": f"rater{number}", "pass": "a long password", "action": "signup"})
    page = browser.send("/annotate")[1]

    def cycle() -> bool:
        nonlocal page
        if not (tag := re.search(r'<input[^>]*name="instance_id"[^>]*>', page)):
            return False
        id = re.findall(r'value="([^"]*)"', tag[0])[0]
        answers = {
            "instance_id": id,
            "annotations": {f"{name}:4": "4" for name in SCHEMES},
            "span_annotations": [],
        }
        assert browser.send("/updateinstance", json.dumps(answers), Content_Type="application/json")[0] == 200
        onward = json.dumps({"action": "next_instance", "instance_id": id})
        browser.send("/annotate", onward, Content_Type="application/json", X_Potato_Navigation="1")
        page = browser.send("/annotate")[1]
        return True

    return cycle


def stored(folder: Path) -> Counter[str]:
    """How many whole answers each item has."""
    states = (json.loads(path.read_text()) for path in folder.glob("out/*/user_state.json"))
    return Counter(
        id
        for state in states
        for id, labels in state["instance_id_to_label_to_value"].items()
        if len(labels) == 6
    )
