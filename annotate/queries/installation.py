"""Telling a researcher with the light install what a page or a job would need."""

from dataclasses import dataclass, replace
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
    # What cannot be done without it, as the subject of a sentence.
    feature: str


TOPICS = Need("models", "models", "Fitting topics, or finding the articles for an aspect,")
CHECKS = Need("models", "checks", "Checking a campaign’s summaries")
TRAINING = Need("models", "training", "Training")
SUMMARIZERS = Need("models", "models", "Any system but Lead-3, LexRank and a chat model at an endpoint")
PLAYGROUND = replace(SUMMARIZERS, queue="playground")
SCORERS = Need("models", "models", "Sampling entities, or scoring with BERTScore or for faithfulness,")
RELEASES = Need("parquet", "models", "Making a release")


def missing(need: Need) -> str:
    """What to install. It is empty if this machine has it, or if a worker with the full install is alive."""
    if need.extra == "parquet" and find_spec("pyarrow"):
        return ""
    if need.extra == "models" and has_models():
        return ""
    if jobs.alive().filter(queue=need.queue).exclude(devices__contains=NO_MODELS).exists():
        return ""
    return advice(need.extra, need.feature)


def require(need: Need) -> None:
    """Refuse to start a job that could only fail."""
    if reason := missing(need):
        raise Refused(reason)
