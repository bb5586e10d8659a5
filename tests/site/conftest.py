import pytest
from django.contrib.auth.models import User
from django.test import Client

from annotate.actions.projects import project_named
from annotate.models import Role


@pytest.fixture(autouse=True)
def _database(db):
    pass


@pytest.fixture
def user():
    lead = User.objects.create_superuser("lead")
    project_named().members.get_or_create(user=lead, role=Role.OWNER)
    return lead


@pytest.fixture
def researcher(user):
    client = Client()
    client.force_login(user)
    return client
