"""What a researcher is told of the checks that cannot judge a campaign's language."""

from annotate.models import Campaign
from annotate.models.corpus import SEVERAL_LANGUAGES
from ctrlsum.checks import skipped_for
from ctrlsum.text import language_name


def skipped_checks(campaign: Campaign) -> list[str]:
    if not campaign.language:
        return []
    return [name for name in skipped_for(campaign.language) if name in campaign.policy["rules"]]


def skipped_notice(campaign: Campaign) -> str:
    """It is empty if all of the campaign's checks can judge its language."""
    if not (skipped := skipped_checks(campaign)):
        return ""
    where = "every language that these articles are in, so they are skipped for some"
    if campaign.language != SEVERAL_LANGUAGES:
        where = f"{language_name(campaign.language)}, so they are skipped"
    return (
        f"These checks cannot judge {where}: {', '.join(skipped)}. Writers are not told, and no summary "
        "waits for review because of it. A spot check can show what slips through."
    )
