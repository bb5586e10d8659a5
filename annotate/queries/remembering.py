"""Analyses and plots, which are computed once for each state of the ratings.

A result is kept under a hash of all that it was computed from, so no change of the data has to clear it.
"""

import hashlib
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from pickle import PicklingError
from typing import TypeVar

from django.core.cache import caches

import annotate
import ctrlsum

logger = logging.getLogger(__name__)

T = TypeVar("T")


@cache
def _code_version() -> str:
    """It changes when sumlab is upgraded or edited, so that no result outlives the code that gave it."""
    files = [path for package in (annotate, ctrlsum) for path in Path(package.__path__[0]).rglob("*.py")]
    return f"{len(files)}:{max(path.stat().st_mtime_ns for path in files)}"


def digest_of(*inputs: object) -> str:
    """Each input's `repr` must show all of it, as that of a number, a text or a dataclass does."""
    return hashlib.sha256(repr(inputs).encode(errors="surrogatepass")).hexdigest()


def remembered(compute: Callable[[], T], *inputs: object) -> T:
    key = digest_of(_code_version(), *inputs)
    if (found := caches["results"].get(key)) is not None:
        return found
    result = compute()
    try:
        caches["results"].set(key, result)
    except (OSError, PicklingError) as error:
        logger.warning("A result could not be kept for next time: %s", error)
    return result
