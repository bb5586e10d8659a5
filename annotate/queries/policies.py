"""Stored check policies, which may be older than a check or may outlive a plugin."""

from collections.abc import Collection, Mapping
from typing import Any

from annotate.errors import Refused
from annotate.models import Corpus
from ctrlsum.checks import Policy
from ctrlsum.checks.catalogue import CHECK_KINDS
from ctrlsum.checks.policy import standard_policies


def _uninstalled(stored: Mapping[str, Any]) -> list[str]:
    return [name for name in stored["rules"] if name not in CHECK_KINDS]


def stored_policy(stored: Mapping[str, Any]) -> Policy:
    """Refuses if the policy has a rule for a check that is no longer installed."""
    if _uninstalled(stored):
        raise Refused(policy_warning(stored))
    return Policy.from_json(stored)


def policy_warning(stored: Mapping[str, Any] | None) -> str:
    """How a stored policy differs from the checks that are installed now. It is empty if it does not."""
    if not stored:
        return ""
    if gone := _uninstalled(stored):
        return (
            f"The {stored['name']} policy cannot be used, because it needs checks that are not installed: "
            f"{', '.join(gone)}. Install their plugin again."
        )
    policy = Policy.from_json(stored)
    if unmentioned := [name for name in CHECK_KINDS if not policy.mentions(name)]:
        return f"This policy is older than these checks, and does not run them: {', '.join(unmentioned)}."
    return ""


def live_policy(stored: Mapping[str, Any]) -> Policy:
    """For the checks that run as a writer types, which go on even if a plugin's check is missing."""
    rules = {name: rule for name, rule in stored["rules"].items() if name in CHECK_KINDS}
    return Policy.from_json({**stored, "rules": rules})


def without_rules(policy: Policy, names: Collection[str]) -> Policy:
    """The policy with these checks ignored. If that changes it, it no longer has its old name."""
    if not set(names) & set(policy.rules):
        return policy
    rules = {name: rule for name, rule in policy.rules.items() if name not in names}
    return Policy("custom", rules, policy.lda_only, [*(policy.ignored or ()), *names])


def offered_policies(corpus: Corpus) -> dict[str, Policy]:
    """The policies to choose from. The corpus's own comes first, if it has one that can be used."""
    offered = {}
    if corpus.policy and not _uninstalled(corpus.policy):
        offered["custom"] = Policy.from_json(corpus.policy)
    return offered | standard_policies()
