"""From nothing to a rater's screen with the light install, from a wheel and from a git URL.

Run `python benchmarks/install.py [--installer pip uv]` on a quiet machine. It installs the last commit. Each
way is run twice and the second is timed, so that the package caches are warm.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests import samples  # noqa: E402
from tests.lab import Lab, client  # noqa: E402


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def from_nothing(installer: str, source: str) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder, start = Path(name), time.perf_counter()
        if installer == "uv":
            run(sys.executable, "-m", "uv", "venv", "--quiet", "--python", sys.executable, folder / "env")
            run(sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", folder / "env", source)
        else:
            run(sys.executable, "-m", "venv", folder / "env")
            run(folder / "env/bin/pip", "install", "--quiet", "--no-compile", source)
        installed = time.perf_counter() - start
        lab = Lab(folder / "home", [str(folder / "env/bin/sumlab")], PYTHONPATH="")
        outputs = samples.whole_outputs_file(folder)
        links = lab.run("evaluate", outputs, "--design", "quality", "--raters", "Ann").stdout
        with lab.up() as site, client(site.url, follow_redirects=True) as web:
            assert "radio" in web.get(links[links.index("/rate/") :].split()[0] + "?start").text
            seconds = time.perf_counter() - start
        size = sum(path.stat().st_size for path in (folder / "env").rglob("*") if not path.is_symlink())
        return (
            f"installed in {installed:.0f} s, a rater's screen after {seconds:.0f} s, {size / 10**6:.0f} MB"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--installer", nargs="+", choices=["pip", "uv"], default=["pip", "uv"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run("git", "clone", "--quiet", ROOT, f"{folder}/clone")
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, f"{folder}/clone/light")
        sources = {
            "a wheel": str(next(Path(folder).glob("*.whl"))),
            "a git URL": f"git+file://{folder}/clone#subdirectory=light",
        }
        for installer in options.installer:
            for name, source in sources.items():
                from_nothing(installer, source)
                print(f"{installer}, from {name}: {from_nothing(installer, source)}", flush=True)


if __name__ == "__main__":
    main()
