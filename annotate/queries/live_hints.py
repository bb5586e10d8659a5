"""What a writer's page says of a summary as it is typed. It is what the checks will say after Submit."""

from typing import Any

from django.utils.translation import gettext

from annotate.designs.instructions import amount, length_rule
from annotate.models import Task
from annotate.queries.policies import live_policy
from ctrlsum.checks import Finding, Length, live_findings
from ctrlsum.checks.limits import rough_tokens


def translated_reason(finding: Finding) -> str:
    if finding.values:
        return gettext(finding.template) % finding.values
    return gettext(finding.reason)


def far_too_long(text: str, length: Length) -> str:
    """Why a text will not even be checked, or an empty string."""
    if rough_tokens(text) <= length.most_tokens:
        return ""
    return gettext("This is far longer than the task asks for. Please shorten it.")


def hints(task: Task, text: str) -> dict[str, Any]:
    """For the page's script: the passages to mark, a line on the length, and any problem with copying."""
    assert task.campaign
    length, language = task.campaign.summary_length, task.campaign.language_for_checks
    if not text.strip():
        return {"sentences": 0, "copied": [], "length": length_rule(length), "problem": ""}
    if problem := far_too_long(text, length):
        return {"sentences": 0, "copied": [], "length": length_rule(length), "problem": problem}
    found = live_findings(text, task.article.text, live_policy(task.campaign.policy), length, language)
    concerns = {finding.name: finding for finding in found if finding.outcome != "pass"}
    about_length = amount(length.count(text, language), length.unit)
    if "length" in concerns:
        about_length = translated_reason(concerns["length"])
    passages = concerns["copy"].passages if "copy" in concerns else ()
    return {
        "sentences": Length().count(text, language),
        "copied": [text[passage.start : passage.end] for passage in passages if passage.where == "summary"],
        "length": about_length,
        "problem": translated_reason(concerns["copy"]) if "copy" in concerns else "",
    }
