"""Describing a failure to the researcher."""

import errno
import re

from ctrlsum.installation import advice_on

DISK_FULL = "The server's disk is full. Once some space is freed, trying again will work."


def disk_is_full(error: BaseException) -> bool:
    """Whether the error is the operating system's, SQLite's or PostgreSQL's report of a full disk."""
    said = re.search("disk is full|No space left on device", str(error))
    return bool(said) or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)


def explain(error: BaseException) -> str:
    """A message that can be stored with a job. PostgreSQL cannot store a null character."""
    if disk_is_full(error):
        return DISK_FULL
    return advice_on(error) or f"{type(error).__name__}: {error}".replace("\0", "")
