"""Setting the terms of a recruitment, and checking them against Prolific's study."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import shares
from annotate.actions.projects import log
from annotate.actions.work import lock_pool
from annotate.errors import Refused
from annotate.formats.prolific import CURRENCIES, Prolific, Unanswered, seal
from annotate.formats.prolific import Study as ProlificStudy
from annotate.models import Pool, Project, Recruitment, Visit
from annotate.queries.crowd import FROZEN, started
from annotate.queries.ledger import in_currency

AT_PROLIFIC = ("prolific_study", "prolific_code", "currency", "reward")


def recruit(pool: Pool, user: User, cap: int, token: str, terms: Mapping[str, Any]) -> list[str]:
    """Save the terms, and return any warnings. It may call Prolific, so hold no transaction.

    Once someone has consented, what they were told and promised stays as it is.
    """
    stored: Mapping[str, Any] = Recruitment.objects.filter(pool=pool).values().first() or {}
    frozen = started(pool)
    wanted = {"prolific_code": "", "currency": "USD", "reward": 0, **stored, **terms}
    if frozen:
        wanted |= {name: stored[name] for name in FROZEN if name != "currency"}
    sealed = seal(token) if token else Project.objects.get(pk=pool.project_id).prolific_token
    if wanted["prolific_study"] and not sealed:
        raise Refused("Prolific needs an API token, to check who arrives.")
    study, warnings = None, []
    changed = any(wanted[name] != stored.get(name) for name in AT_PROLIFIC)
    if token or (wanted["prolific_study"] and changed):
        study = _look_up(sealed, wanted["prolific_study"])
    if study:
        warnings = _compare(study, wanted, frozen)
    with transaction.atomic():
        lock_pool(pool.pk)
        if started(pool) != frozen:
            raise Refused("Someone consented a moment ago, which fixes the terms. Nothing was saved.")
        if frozen:
            _correct_currency(pool, user, study, stored["currency"], wanted["currency"])
            terms = {name: value for name, value in terms.items() if name not in FROZEN}
        else:
            Pool.objects.filter(pk=pool.pk).update(units_per_person=cap)
            shares.divide(pool.pk)
        if wanted["prolific_study"] != stored.get("prolific_study"):  # These are another study's submissions.
            Visit.objects.filter(recruitment__pool=pool, consented_at=None).delete()
        if token:
            Project.objects.filter(pk=pool.project_id).update(prolific_token=sealed)
        Recruitment.objects.update_or_create(pool=pool, defaults=terms)
        log(pool.project_id, user, "set the terms of recruitment", pool.owner.name)
    return warnings


def _look_up(sealed_token: str, study_id: str) -> ProlificStudy | None:
    """Fetch the study from Prolific. With no id, only check the token."""
    try:
        with Prolific(sealed_token) as prolific:
            if not study_id:
                prolific.check_token()
                return None
            study = prolific.study(study_id)
    except Unanswered as error:
        raise Refused(f"{error} The terms could not be checked, so they were not saved. Try again.") from None
    if not study:
        raise Refused(
            f"Prolific has no study {study_id} for this token. Copy the id from the study’s address."
        )
    return study


def _compare(study: ProlificStudy, terms: Mapping[str, Any], frozen: bool) -> list[str]:
    """Refuse terms that differ from Prolific's study. Return warnings for those that can no longer change."""
    warnings = []
    currency = terms["currency"]
    if study.currency and study.currency != currency:
        raise Refused(
            f"Prolific pays this study in {study.currency}, not {currency}. Choose {study.currency}."
        )
    if not study.currency and currency not in CURRENCIES:
        raise Refused(f"Prolific pays in {' or '.join(CURRENCIES)}. Choose the study’s currency.")
    if not study.currency:
        warnings.append(f"Prolific did not give the study’s currency. Check there that it is {currency}.")
    if study.codes and terms["prolific_code"] not in study.codes:
        raise Refused(f"That is not a completion code of this study, which has: {', '.join(study.codes)}.")
    if study.reward is not None and study.reward != terms["reward"]:
        theirs, ours = in_currency(study.reward, currency), in_currency(terms["reward"], currency)
        if not frozen:
            raise Refused(f"The study’s reward on Prolific is {theirs}, not {ours}. Make them the same.")
        warnings.append(
            f"The study’s reward on Prolific is {theirs}. The ledger counts the {ours} promised here."
        )
    return warnings


def _correct_currency(pool: Pool, user: User, study: ProlificStudy | None, old: str, new: str) -> None:
    """Change the currency of fixed terms. This is allowed only if Prolific pays the study in the new one."""
    if new == old or not study:
        return
    if study.currency != new:
        raise Refused("The currency is fixed, unless Prolific says that the study pays in another.")
    Recruitment.objects.filter(pool=pool).update(currency=new)
    log(pool.project_id, user, "corrected the currency", f"{old} to {new} in {pool.owner.name}")
