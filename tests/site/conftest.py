import pytest
from django.contrib.auth.models import User
from django.test import Client


@pytest.fixture(autouse=True)
def _database(db):
    pass


@pytest.fixture
def user():
    return User.objects.create_user("lead")


@pytest.fixture
def researcher(user):
    client = Client()
    client.force_login(user)
    return client
