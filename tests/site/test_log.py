"""Every role reads the log, and only owners read its amounts, names and Prolific's ids."""

import pytest
from django.contrib.auth.models import User

from annotate.actions import pay, raters
from annotate.models import Role
from tests import build
from tests.site.crowd import complete, finisher, recruit, sync, work_off


@pytest.mark.parametrize("role", [Role.VIEWER, Role.REVIEWER])
def test_lesser_roles_read_no_amount_name_or_id(researcher, user, client, paid, prolific, tmp_path, role):
    complete(paid, prolific, seconds=60)
    sync()
    prolific.after_paying = lambda: True
    pay.pay_owed(paid, 50, user, top_up=True)
    work_off("bonuses")
    pay.settle(paid, "b0", True, user)
    plain = recruit(researcher, build.study(tmp_path).pool)
    finisher(plain)
    pay.pay_owed(plain, 150, user, top_up=True)
    (expert,) = raters.invite(paid.pool.study, ["Ada Quill"])
    raters.set_excluded(expert, user, True, "Too fast")
    project = paid.pool.project
    project.members.create(user=(other := User.objects.create_user("other")), role=role)
    client.force_login(other)

    owners, theirs = (each.get(project.get_absolute_url()).text for each in (researcher, client))
    for secret in ("USD 0.50", "USD 1.50", "Ada Quill"):
        assert secret in owners and secret not in theirs
    assert "ps0" not in theirs and "“b0" not in theirs
    for public in ("ordered bonuses", "recorded payment batch 1 as paid", expert.participant.pseudonym):
        assert public in theirs
