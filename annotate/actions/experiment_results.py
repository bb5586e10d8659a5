"""What an experiment's job stores as it goes. Call each of these in one of the job's steps."""

from collections.abc import Mapping, Sequence
from typing import Any

from annotate.models import Ask, Experiment, Output, Result


def store_asks(experiment: Experiment, asks: Sequence[Ask]) -> None:
    Ask.objects.bulk_create(asks, 500)
    Experiment.objects.filter(pk=experiment.pk).update(planned=True)


def store_output(key: Mapping[str, Any], fields: Mapping[str, Any]) -> None:
    """Store the output for `key`, which names the system and the request, unless one is already stored."""
    Output.objects.get_or_create(**key, defaults=fields)


def store_results(experiment: Experiment, name: str, results: Sequence[Result]) -> None:
    """Store the results of a system that has finished, and clear any earlier failure of it."""
    for result in results:
        result.save()
    experiment.failures.pop(name, None)
    experiment.save(update_fields=["failures"])


def note_failure(experiment: Experiment, name: str, reason: str) -> None:
    # PostgreSQL cannot store a null character.
    experiment.failures[name] = reason.replace("\0", "")
    experiment.save(update_fields=["failures"])
