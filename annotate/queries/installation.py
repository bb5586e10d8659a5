"""Telling a researcher with the light install what a page would need."""

from importlib.util import find_spec

from ctrlsum.installation import advice, has_models
from ctrlsum.machine import NO_MODELS
from modelsvc import jobs

_ONLY_BASELINES = "Only Lead-3, LexRank and chat models at an endpoint can run."
# For the pages that lead to a model, by their templates' folder: what would not work.
_NEEDS_MODELS = {
    "topics/": "Topics cannot be fitted, nor articles suggested for an aspect.",
    "campaigns/": "Writers’ summaries would be stored, but not checked.",
    "training/": "No model can be trained.",
    "playground/": _ONLY_BASELINES,
    "experiments/": _ONLY_BASELINES,
}


def _has_full_worker() -> bool:
    return jobs.alive().exclude(devices__contains=NO_MODELS).exists()


def missing_for(template: str) -> str:
    """An empty string if the page needs no model, or if this machine or some worker's can run one."""
    if template.startswith("releases/") and not find_spec("pyarrow") and not _has_full_worker():
        return f"A release holds Parquet files. {advice('parquet')}"
    effects = [effect for start, effect in _NEEDS_MODELS.items() if template.startswith(start)]
    if not effects or has_models() or _has_full_worker():
        return ""
    return f"{effects[0]} {advice('models')}"
