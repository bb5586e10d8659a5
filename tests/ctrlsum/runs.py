from contextlib import suppress

import pytest

from ctrlsum.training import Example, Progress, prepare
from ctrlsum.training.__main__ import train
from tests.samples import ARTICLES

EXAMPLES = [Example(each["text"], each["reference"], held_out=n < 2) for n, each in enumerate(ARTICLES)]


class Stop(Exception):
    pass


def run(work, recipe, stop_at=None, examples=EXAMPLES):
    """What the child does, here. Returns what it reports."""
    told = []

    def tell(now):
        told.append(now)
        if (now.stage, now.step) == stop_at:
            raise Stop

    prepare(work, recipe, examples)
    with pytest.MonkeyPatch.context() as patch, suppress(Stop):
        patch.setattr(Progress, "tell", tell)
        train(work)
    return told
