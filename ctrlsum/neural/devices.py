"""The one place that chooses a model's device and precision. Run this module to see its choice."""

import logging
import os
import warnings
from dataclasses import dataclass
from functools import cache

import torch

from ctrlsum.machine import Card, nvidia_cards, on_the_cpu, why_no_card

logger = logging.getLogger(__name__)

# The checks' small models stay here. They are called from several threads, and one text at a time.
CPU = "cpu"
# The oldest driver for each major version of CUDA.
_LEAST_DRIVER = {"12": 525, "13": 580}
# Their activations pass fp16's largest number, and the output is then nonsense.
_OVERFLOW_IN_FP16 = ("bigbird_pegasus", "longt5", "mt5", "pegasus", "pegasus_x", "t5")


@dataclass(frozen=True)
class Device:
    # As torch names it.
    name: str
    # For people: what is used, and why.
    about: str

    @property
    def is_gpu(self) -> bool:
        return self.name == "cuda"


@cache
def chosen() -> Device:
    """An NVIDIA GPU if torch can really compute on it, and otherwise the CPU."""
    cards = nvidia_cards()
    with warnings.catch_warnings(action="ignore"):  # We explain an old driver or card ourselves.
        problem = _why_not_cuda(cards)
    if not problem:
        return Device("cuda", f"GPU: {torch.cuda.get_device_name()}.")
    if not cards:
        return Device(CPU, on_the_cpu(why_no_card()))
    logger.warning("Models run on the CPU. %s", problem)
    return Device(CPU, on_the_cpu(problem))


def _why_not_cuda(cards: list[Card]) -> str:
    if torch.cuda.is_available():
        try:
            # Under torchrun, each process has its own card.
            torch.ones(1, device=f"cuda:{os.environ.get('LOCAL_RANK', 0)}").sum().item()
        except RuntimeError as error:
            return f"torch cannot compute on the GPU: {str(error).splitlines()[0]}"
        return ""
    if not cards:
        return why_no_card()
    unused = f"The {cards[0].name} is not used"
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return f"{unused}, because CUDA_VISIBLE_DEVICES hides it."
    if not torch.version.cuda:
        return f"{unused}, because this build of torch has no CUDA."
    least = _LEAST_DRIVER.get(torch.version.cuda.partition(".")[0], 0)
    major = cards[0].driver.partition(".")[0]
    if major.isdecimal() and int(major) < least:
        return (
            f"{unused}, because its driver is {cards[0].driver} and this torch needs {least} or newer. "
            "Update the driver, or install a build of torch for an older CUDA."
        )
    return f"{unused}, because torch could not start CUDA {torch.version.cuda}."


def has_bf16() -> bool:
    """Whether the chosen device has instructions for bf16. Others emulate it, slower than fp32."""
    if chosen().is_gpu:
        return torch.cuda.is_bf16_supported(False)
    return torch.cpu._is_avx512_bf16_supported()


def generating_precision(model_type: str) -> torch.dtype:
    """Half precision on a GPU, where the model can bear it."""
    if not chosen().is_gpu:
        return torch.float32
    if has_bf16():
        return torch.bfloat16
    return torch.float32 if model_type in _OVERFLOW_IN_FP16 else torch.float16


if __name__ == "__main__":
    print(chosen().about)
