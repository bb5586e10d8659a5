"""What this machine has, found without loading torch."""

import os
import platform
import shutil
import subprocess
import sys
from dataclasses import dataclass

from ctrlsum.installation import has_models

LISTING_SECONDS = 10
PROBE_SECONDS = 120
NO_MODELS = "This is the light install, which runs no models."


@dataclass(frozen=True)
class Card:
    name: str
    driver: str


def nvidia_cards() -> list[Card]:
    """The GPUs that the driver lists. torch may still be unable to use them."""
    program = shutil.which("nvidia-smi")
    if not program:
        return []
    command = [program, "--query-gpu=name,driver_version", "--format=csv,noheader"]
    try:
        listed = subprocess.run(command, capture_output=True, text=True, check=True, timeout=LISTING_SECONDS)
    except (OSError, subprocess.SubprocessError):
        return []
    rows = (line.rpartition(",") for line in listed.stdout.splitlines() if line.strip())
    return [Card(name.strip(), driver.strip()) for name, _, driver in rows]


def on_the_cpu(reason: str) -> str:
    return f"CPU, {os.cpu_count()} cores. {reason}"


def why_no_card() -> str:
    if sys.platform == "darwin" and platform.machine() == "arm64":
        return "Apple's GPU is not used, because it fails when several threads call it."
    return "No NVIDIA GPU was found."


def what_jobs_use() -> str:
    """The device that models run on, and why. Only on a machine with a GPU is torch asked, in a child."""
    if not has_models():
        return on_the_cpu(NO_MODELS)
    if not nvidia_cards():
        return on_the_cpu(why_no_card())
    command = [sys.executable, "-P", "-m", "ctrlsum.neural.devices"]
    try:
        asked = subprocess.run(command, capture_output=True, text=True, check=True, timeout=PROBE_SECONDS)
    except (OSError, subprocess.SubprocessError):
        return "Unknown: torch failed when it was asked. Run python -m ctrlsum.neural.devices to see why."
    return asked.stdout.strip()
