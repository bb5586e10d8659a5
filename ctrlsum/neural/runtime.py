"""How models use the processor and its memory."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch

THREADS = min(os.cpu_count() or 1, 8)


def keep_memory() -> None:
    """Have glibc keep freed memory.

    By default it hands each large tensor back to the kernel, which must then zero its pages again.
    """
    if platform.libc_ver()[0] == "glibc":
        for trim_or_mmap_threshold in (-1, -3):
            ctypes.CDLL(None).mallopt(trim_or_mmap_threshold, 2**30)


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
