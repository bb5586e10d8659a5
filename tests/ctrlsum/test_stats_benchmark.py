import subprocess
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parents[2] / "benchmarks"


def test_scripts_beside_the_benchmark_get_the_standard_statistics_module():
    code = "from statistics import median; import sys; print(median([1, 2, 9]), 'numpy' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], cwd=BENCHMARKS, capture_output=True, text=True)
    assert done.stdout == "2 False\n", done.stderr
