"""docker-compose.yml's own commands and environment, as local processes that share no disk."""

import json
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from wsgiref.simple_server import make_server

import pytest

from tests import samples
from tests.lab import ROOT, Lab, client, free_port, listening, program, running, wait_for

ENV = {
    "SUMLAB_URL": "https://lab.example.org",
    "SUMLAB_SECRET_KEY": "0123456789" * 6,
    "POSTGRES_PASSWORD": "pw",
}
PROXY = {"Host": "lab.example.org", "X-Forwarded-Proto": "https", "Origin": ENV["SUMLAB_URL"]}
OPEN = """
import time
from django.urls import reverse
from annotate.actions import campaigns, imports, work
from ctrlsum.checks import POLICIES
from pathlib import Path
corpus = imports.ingest(Path("../in.csv"), "news").corpus
while not TopicSet.objects.get().artifact_id:
    time.sleep(0.2)
plan = campaigns.CampaignPlan("First", "Write.", POLICIES["paper"], imported_pairs=True)
pool = campaigns.open_campaign(corpus, plan).pool
work.set_open(pool, True)
print(reverse("join", args=[pool.key]))
"""


@pytest.fixture
def services():
    command = [
        program("docker-compose"),
        "-f",
        ROOT / "docker-compose.yml",
        "--profile",
        "gpu",
        "config",
        "--format",
        "json",
    ]
    return json.loads(subprocess.run(command, env=os.environ | ENV, check=True, capture_output=True).stdout)[
        "services"
    ]


@pytest.fixture
def bucket(tmp_path):
    """Moto's S3-compatible server."""
    port = free_port()
    keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_DEFAULT_REGION": "us-east-1"}
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with running(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        wait_for(lambda: listening(port), "the S3 server")
        with client(f"http://127.0.0.1:{port}") as s3:
            s3.put("/artifacts").raise_for_status()
        yield keys | {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
            "SUMLAB_S3_BUCKET": "artifacts",
            "AWS_EC2_METADATA_DISABLED": "true",
        }


@pytest.mark.drill
def test_the_compose_files_services_work_together(services, postgres_url, redis_url, bucket, tmp_path):
    assert all("healthcheck" in each for each in services.values())
    assert re.search(r"^USER sumlab$", (ROOT / "Dockerfile").read_text(), re.M)
    env = services["web"]["environment"] | bucket
    assert (env["DATABASE_URL"], env["REDIS_URL"]) == (
        "postgresql://sumlab:pw@postgres:5432/sumlab",
        "redis://redis:6379/0",
    )
    env |= {"DATABASE_URL": postgres_url, "REDIS_URL": redis_url}
    ours = [name for name, each in services.items() if each["image"] == "sumlab" and "profiles" not in each]
    names = [*ours, "web", *["checks"] * (services["checks"]["deploy"]["replicas"] - 1)]
    admin, webs = Lab(tmp_path / "admin", **env), []
    with ExitStack() as stack:
        log = stack.enter_context((tmp_path / "log").open("w"))
        for number, name in enumerate(names):
            lab, port = Lab(tmp_path / f"{name}-{number}", **env), free_port()
            words = [
                word.replace("0.0.0.0:8000", f"127.0.0.1:{port}") for word in services[name]["command"][1:]
            ]
            stack.enter_context(running([*lab.sumlab, *words], env=lab.env, stdout=log, stderr=log))
            if name == "web":
                webs.append(stack.enter_context(client(f"http://127.0.0.1:{port}", headers=PROXY)))
        for web in webs:
            wait_for(lambda web=web: listening(web.base_url.port), "a web server")
        wanted = dict.fromkeys(ours, 1) | {"checks": 2}
        wait_for(
            lambda: (
                webs[0].get("/healthz").json()["workers"].items()
                == wanted.items() - {("web", 1), ("sweeper", 1)}
            ),
            "the workers",
        )
        admin.run("check", "--deploy", "--fail-level", "WARNING")
        admin.run(*services["web"]["healthcheck"]["test"][2:], "--port", webs[1].base_url.port)
        admin.run(*services["checks"]["healthcheck"]["test"][2:])

        samples.write_csv(tmp_path / "in.csv", samples.newts_rows())
        token = webs[0].get(link := admin.python(OPEN)).cookies["csrftoken"]
        mine = webs[1].post(
            link, data={"csrfmiddlewaretoken": token}, headers={"Cookie": f"csrftoken={token}"}
        )
        task = webs[0].get(mine.headers["Location"]).headers["Location"]
        webs[1].post(task, data={"number": 1, "summary1": "Short.", "summary2": "Too short."})
        wait_for(lambda: "this needs a change" in webs[0].get(task).text, "the verdict")
    # The models worker made the topic model, and a checks worker fetched it.
    assert (
        list(tmp_path.glob("checks-*/artifacts/*/topics.json"))
        and "Traceback" not in (tmp_path / "log").read_text()
    )


@pytest.mark.drill
def test_a_busy_web_server_is_healthy_and_a_stopped_one_is_not(lab):
    def busy(environ, start_response):
        time.sleep(6)  # Longer than httpx waits by default.
        start_response("200 OK", [])
        return [b'{"database": true}']

    with make_server("127.0.0.1", 0, busy) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        lab.run("health", "web", "--port", server.server_port)
    assert "not at work" in lab.run("health", "web", "--port", server.server_port, check=False).stderr
