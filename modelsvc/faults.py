"""Faults of the machine, in words that say what to do."""

import errno
import re

DISK_FULL = "The server's disk is full. Once some space is freed, trying again will work."


def disk_is_full(error: BaseException) -> bool:
    """As the system, SQLite or PostgreSQL says it."""
    said = re.search("disk is full|No space left on device", str(error))
    return bool(said) or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)


def explain(error: BaseException) -> str:
    return DISK_FULL if disk_is_full(error) else f"{type(error).__name__}: {error}".replace("\0", "")
