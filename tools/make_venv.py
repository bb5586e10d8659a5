"""Make a virtual environment with a Python that sumlab can use. The Makefile calls this.

It runs on whatever Python the machine has, so it keeps to what Python 3.8 understands.
"""

from __future__ import annotations

import argparse
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# As `requires-python` in pyproject.toml. The light distribution also runs on newer ones.
OLDEST, NEWEST = 11, 13
TRY_LIGHT = "`make demo-light` does everything that needs no model."


def why_no_torch() -> str:
    """What keeps the locked torch from this machine, or an empty string."""
    machine = platform.machine().lower()
    if sys.platform == "darwin" and machine != "arm64":
        return "torch has no build for a Mac with an Intel processor, or for an Intel Python on any Mac."
    if machine not in ("x86_64", "amd64", "arm64", "aarch64"):
        return f"torch has no build for this processor ({machine})."
    if sys.platform == "linux" and platform.libc_ver()[0] != "glibc":
        return "torch has no build for a Linux without glibc, such as Alpine."
    return ""


def made_with(python: str, folder: str) -> bool:
    """Debian's Python cannot make an environment until python3-venv is installed."""
    return subprocess.run([python, "-m", "venv", "--clear", folder], capture_output=True).returncode == 0


def made_with_uv(folder: str) -> bool:
    print(f"Fetching Python 3.{NEWEST} with uv, because sumlab cannot use this machine's.", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        uv = shutil.which("uv")
        if not uv:
            install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", scratch, "uv"]
            if subprocess.run(install, capture_output=True).returncode:
                return False
            uv = str(Path(scratch, "bin", "uv"))
        command = [
            uv,
            "venv",
            "--quiet",
            "--no-project",
            "--clear",
            "--seed",
            "--python",
            f"3.{NEWEST}",
            folder,
        ]
        return subprocess.run(command, capture_output=True).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--light", action="store_true")
    options = parser.parse_args()
    if sys.platform in ("win32", "cygwin", "msys"):
        sys.exit("The site does not run on Windows itself. Run `wsl --install`, and start again inside it.")
    if not options.light and why_no_torch():
        sys.exit(f"sumlab's models cannot run here: {why_no_torch()} {TRY_LIGHT}")
    if Path(options.folder, "bin", "pip").exists() and Path(options.folder, "installed").exists():
        return  # Only the requirements have changed.
    minor = sys.version_info.minor
    candidates = [sys.executable] if minor >= OLDEST and (options.light or minor <= NEWEST) else []
    candidates += filter(None, (shutil.which(f"python3.{each}") for each in range(NEWEST, OLDEST - 1, -1)))
    if any(made_with(python, options.folder) for python in candidates) or made_with_uv(options.folder):
        return
    sys.exit(
        f"sumlab needs Python 3.{OLDEST} to 3.{NEWEST}, with its venv module. This is 3.{minor}, and uv "
        "could not fetch another. Install one of those, and run `make demo PYTHON=/path/to/it`."
    )


if __name__ == "__main__":
    main()
