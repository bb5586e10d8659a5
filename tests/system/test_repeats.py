import json

import pytest

from tests.system.races import PROCESSES


@pytest.mark.drill
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_request_sent_by_many_processes_at_once_acts_once(lab, request, database):
    if database == "postgresql":
        lab.env["DATABASE_URL"] = request.getfixturevalue("postgres_url")
    lab.run("migrate")
    code = "import json; from tests.system import repeats; print(json.dumps(repeats.everything()))"
    assert json.loads(lab.python(code)) == {
        "campaigns": 1,
        "places": ["/campaigns/2/"],
        "tokens": 1,
        "shown": [False] * (PROCESSES - 1) + [True],
        "releases": 1,
        "ids": [1] * PROCESSES,
    }
