"""Telling a researcher with the light install what a page or a job would need."""

from dataclasses import dataclass
from importlib.util import find_spec

from annotate.errors import Refused
from ctrlsum.installation import advice, has_models
from ctrlsum.machine import NO_MODELS
from modelsvc import jobs


@dataclass(frozen=True)
class Need:
    # The light distribution's extra.
    extra: str
    # The queue whose workers would use it.
    queue: str
    # What happens without it.
    effect: str


TOPICS = Need("models", "models", "Topics cannot be fitted, nor articles suggested for an aspect.")
CHECKS = Need("models", "checks", "Writers’ summaries would be stored, but not checked.")
TRAINING = Need("models", "training", "No model can be trained.")
SUMMARIZERS = Need("models", "models", "Only Lead-3, LexRank and chat models at an endpoint can run.")
RELEASES = Need("parquet", "models", "A release holds Parquet files.")


def missing(need: Need) -> str:
    """What to install. It is empty if this machine has it, or if a worker with the full install is alive."""
    if need.extra == "parquet" and find_spec("pyarrow"):
        return ""
    if need.extra == "models" and has_models():
        return ""
    if jobs.alive().filter(queue=need.queue).exclude(devices__contains=NO_MODELS).exists():
        return ""
    return f"{need.effect} {advice(need.extra)}"


def require(need: Need) -> None:
    """Refuse to start a job that could only fail."""
    if reason := missing(need):
        raise Refused(reason)
