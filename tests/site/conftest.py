import pytest
from django.contrib.auth.models import User
from django.db import connection

from annotate.actions.projects import project_named
from annotate.models import Role
from tests import build
from tests.pages import PageClient
from tests.prolific import CODE, STUDY, TOKEN, FakeProlific
from tests.site.crowd import recruit
from tests.writes import only_actions_write


@pytest.fixture(autouse=True)
def _database(db):
    with connection.execute_wrapper(only_actions_write):
        yield


@pytest.fixture
def user():
    lead = User.objects.create_superuser("lead")
    project_named().members.get_or_create(user=lead, role=Role.OWNER)
    return lead


@pytest.fixture
def client():
    return PageClient()


@pytest.fixture
def researcher(user):
    client = PageClient()
    client.force_login(user)
    return client


@pytest.fixture
def prolific(settings):
    with FakeProlific() as server:
        settings.PROLIFIC_URL = server.url
        yield server
        server.shutdown()


@pytest.fixture
def paid(researcher, tmp_path, prolific):
    """A study of two items, with three raters for each, on Prolific."""
    return recruit(
        researcher, build.study(tmp_path).pool, prolific_study=STUDY, prolific_code=CODE, token=TOKEN
    )
