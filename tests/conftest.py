import gc
import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import settings

from tests.chat import ScriptedChat
from tests.lab import Lab
from tests.servers import Postgres, Redis

WITH_REAL_CHECKS = (
    "test_chatbots",
    "test_checker",
    "test_checker_abroad",
    "test_own_writing",
    "test_writing",
)

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "live_prolific: reads a real draft study; needs PROLIFIC_TEST_TOKEN")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """In parallel, tests that share a running site or a loaded model stay in one process.

    Without a token, the tests of the live Prolific service are left out, which is not a skip.
    """
    if not os.environ.get("PROLIFIC_TEST_TOKEN"):
        live = [item for item in items if item.get_closest_marker("live_prolific")]
        config.hook.pytest_deselected(items=live)
        items[:] = [item for item in items if item not in live]
    for item in items:
        if "demo_site" in item.fixturenames:
            item.add_marker(pytest.mark.drill)
        item.add_marker(pytest.mark.xdist_group(_group_of(item.path)))


def _group_of(path):
    if path.parent.name == "browser":
        return "browser"
    return "checks" if path.stem in WITH_REAL_CHECKS else path.stem


def pytest_collection_finish():
    """Spare the garbage collector the millions of objects that torch and transformers have just made."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every server and browser, so there a skip for want of one is a failure."""
    report = yield
    if os.environ.get("CI") and report.skipped and "../shared" not in str(report.longrepr):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture
def redis_url():
    with Redis() as server:
        yield server.url


@pytest.fixture(scope="session")
def migrated_database(tmp_path_factory, worker_id):
    """Migrating takes seconds, so one process does it once, and each installation starts from a copy."""
    folder = tmp_path_factory.getbasetemp()
    if worker_id != "master":
        folder = folder.parent
    with FileLock(folder / "migrated.lock"):
        lab = Lab(folder / "migrated")
        if not (folder / "migrated.done").exists():
            lab.run("migrate")
            (folder / "migrated.done").touch()
    return lab.home / "sumlab.sqlite3"


@pytest.fixture(scope="session")
def checker():
    """The one that this process's jobs use too."""
    from annotate.handlers import checks

    return checks.checker()


@pytest.fixture
def lab(tmp_path, request):
    lab = Lab(tmp_path / "home")
    if not request.node.get_closest_marker("empty_home"):
        shutil.copy(request.getfixturevalue("migrated_database"), lab.home)
    return lab


@pytest.fixture
def chat_server():
    with ScriptedChat() as server:
        yield server
