"""Public data sets, which may not be redistributed and so live beside the checkout."""

from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def shared_file(name):
    path = DATA / name
    if not path.exists():
        pytest.skip(f"needs the public data file ../shared/data/{name}")
    return path
