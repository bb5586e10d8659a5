"""How the checks' small models use the processor."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

THREADS = min(os.cpu_count() or 1, 8)


@contextmanager
def one_core() -> Iterator[None]:
    """Keep each torch call on its caller's thread, here and in threads started here.

    Torch's own threads wait for each other at every layer, which makes a small model many times slower
    once another process wants a core. Whole calls run side by side instead.
    """
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
