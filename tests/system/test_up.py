"""`sumlab up`, with real workers on real brokers."""

import signal
import socket
import sqlite3
from contextlib import closing

import psycopg2
import pytest

from tests import samples
from tests.lab import all_ended, free_port, wait_for

FIT = "from annotate.actions.topics import start_fitting; start_fitting(Corpus.objects.get(), [8], 0)"


def query(lab, sql):
    url = lab.env.get("DATABASE_URL")
    with closing(
        psycopg2.connect(url) if url else sqlite3.connect(lab.home / "sumlab.sqlite3")
    ) as connection:
        cursor = connection.cursor()
        cursor.execute(sql)
        return cursor.fetchall()


@pytest.mark.drill
@pytest.mark.parametrize(("setup", "stop"), [("default", signal.SIGINT), ("production", signal.SIGTERM)])
def test_a_worker_killed_in_mid_job_loses_nothing(lab, request, tmp_path, setup, stop):
    lab.env["SUMLAB_STALE_SECONDS"] = "3"
    if setup == "production":
        lab.env["DATABASE_URL"] = request.getfixturevalue("postgres_url")
        lab.env["REDIS_URL"] = request.getfixturevalue("redis_url")
    lab.run("ingest", samples.articles_file(tmp_path), "--corpus", "news")
    job = "SELECT state, attempt FROM modelsvc_job"
    with lab.up() as site:
        lab.python(FIT)
        # The worker's first job has to import gensim, which leaves time to kill it.
        wait_for(lambda: query(lab, job) == [("running", 1)], "the job to start")
        site.child("worker", "models").kill()
        site.child("web").kill()
        assert query(lab, "SELECT count(*) FROM annotate_topicset") == [(0,)]
        wait_for(lambda: query(lab, job)[0][0] == "done", "the job to finish")
        assert query(lab, job) == [("done", 2)]
        assert query(lab, "SELECT count(*) FROM annotate_topic") == [(8,)]
        wait_for(site.healthy, "the site to come back")

        family = [site.process, *site.process.children(recursive=True)]
        site.process.send_signal(stop)
        wait_for(lambda: all_ended(family), "every process to stop", 20)
    assert "Traceback" not in site.log.read_text()


@pytest.mark.drill
def test_nothing_outlives_a_supervisor_that_is_killed(lab):
    with lab.up() as site:
        family = site.process.children(recursive=True)
        assert len(family) >= 5
        site.process.kill()
        wait_for(lambda: all_ended(family), "every process to stop", 20)


def test_a_broker_that_is_down_does_not_fail_the_request(lab, tmp_path):
    lab.env["REDIS_URL"] = f"redis://127.0.0.1:{free_port()}/0"
    lab.run("ingest", samples.write_csv(tmp_path / "in.csv", samples.newts_rows()), "--corpus", "news")
    assert query(lab, "SELECT kind, state FROM modelsvc_job") == [("seed_topics", "queued")]


def test_a_port_in_use_is_named(lab):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = lab.run("up", "--port", taken.getsockname()[1], check=False)
    assert done.returncode and "choose another with --port" in done.stderr
