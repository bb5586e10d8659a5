"""The checks' models take 2 GB, so a worker loads them ahead of time only for a campaign."""

from annotate.models import Campaign, Pool
from ctrlsum.installation import has_models
from modelsvc.runner import Run


def warm_checks(run: Run | None = None) -> None:
    if has_models() and Campaign.objects.exclude(pool__state=Pool.State.CLOSED).exists():
        from annotate.handlers.checks import checker

        checker()
