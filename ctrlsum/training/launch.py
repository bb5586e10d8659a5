"""Running a training in a child interpreter, which keeps CUDA, a cancel and out-of-memory contained.

A run lives in a work folder: its recipe, its examples, its checkpoints and, at the end, `model`.
"""

import filecmp
import json
import os
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.util import find_spec
from pathlib import Path

from ctrlsum.training.examples import Example, write_examples
from ctrlsum.training.recipe import Recipe

RECIPE = "recipe.json"
EXAMPLES = "examples.jsonl"
MODEL = "model"
MARK = "ctrlsum progress: "
# By default glibc hands each large tensor back to the kernel, which must zero its pages again.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**30), "MALLOC_TRIM_THRESHOLD_": str(2**32)}


class TrainingError(Exception):
    """A failure that running again cannot mend."""


@dataclass(frozen=True)
class Progress:
    """A report from the child process.

    `stage` is "tagger", "cross-validation" or "summarizer", and `seconds_left` is for that stage alone.
    """

    stage: str
    step: int = 0
    steps: int = 0
    begins: bool = False
    loss: float | None = None
    seconds_left: float | None = None
    samples: list[dict[str, str]] = field(default_factory=list)
    error: str = ""

    def tell(self) -> None:
        """Send this to the parent. If the parent has died this raises, which ends the child too."""
        print(MARK + json.dumps(asdict(self)), flush=True)


def prepare(work: Path, recipe: Recipe, examples: Iterable[Example]) -> None:
    """Freeze a run's inputs in `work`. If it holds a run already, that must be this one.

    The recipe is written last, so a folder that has one is ready.
    """
    work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        write_examples(Path(scratch, EXAMPLES), examples)
        Path(scratch, RECIPE).write_text(json.dumps(asdict(recipe), indent=2))
        for name in (EXAMPLES, RECIPE):
            if not (work / RECIPE).exists():
                Path(scratch, name).replace(work / name)
            elif not filecmp.cmp(Path(scratch, name), work / name, shallow=False):
                raise TrainingError(
                    f"{work} holds a run with other data or settings. Delete it to start anew."
                )


def launch(work: Path, report: Callable[[Progress], object]) -> Path:
    """Train, or resume, and return the model's folder. An exception from `report` cancels the run.

    accelerate's launcher uses every GPU that it finds, or follows `accelerate config`.
    """
    import psutil  # Every command imports this module, and few of them train.

    if not find_spec("accelerate"):
        raise ModuleNotFoundError("Training needs the package accelerate.", name="accelerate")

    # Unless told, the launcher allows one thread.
    threads = os.environ.get("OMP_NUM_THREADS") or psutil.cpu_count(logical=False) or 1
    launcher = [sys.executable, "-P", "-m", "accelerate.commands.launch"]
    launcher += [f"--num_cpu_threads_per_process={threads}", "--module", "ctrlsum.training"]
    last_lines: deque[str] = deque(maxlen=30)
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    environment = KEEP_MEMORY | dict(os.environ)
    with psutil.Popen([*launcher, work.resolve()], env=environment, errors="replace", **pipes) as child:
        try:
            for line in child.stdout:
                if MARK not in line:
                    last_lines.append(line)
                    continue
                progress = Progress(**json.loads(line.partition(MARK)[2]))
                if progress.error:
                    raise TrainingError(progress.error)
                report(progress)
        except BaseException:
            with suppress(psutil.Error):
                for process in [*child.children(recursive=True), child]:
                    process.kill()
            raise
    if not (work / MODEL).exists():
        raise ChildProcessError(
            f"Training stopped early, perhaps for want of memory. {''.join(last_lines)[-1500:]}"
        )
    return work / MODEL
