"""Sets sumlab's test for any raters beside a crossed mixed model, fitted by R's lme4 with lmerTest.

Run `python benchmarks/mixed_model.py [--studies N]`. It needs Rscript and Debian's r-cran-lmertest.
Both get the same simulated studies of two systems on 100 items, with unrounded scores.
"""

import argparse
import csv
import io
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from ctrlsum.stats import analyze
from ctrlsum.stats.simulation import Simulation

DIFFERENCE = 0.5
DESIGNS = (("crossed", 3), ("crossed", 6), ("ragged", 12))

# For each study on standard input, the estimate and the half-width of Satterthwaite's 95% interval.
FIT = """
suppressMessages(library(lmerTest))
ratings <- read.csv(file("stdin"), colClasses = c(rep("factor", 4), "numeric"))
for (study in split(ratings, factor(ratings$study, unique(ratings$study)))) {
  fit <- suppressMessages(suppressWarnings(lmer(
    score ~ system + (1 | rater) + (1 | item) + (1 | rater:system) + (1 | item:system), study)))
  effect <- coef(summary(fit))[2, ]
  cat(effect[["Estimate"]], qt(0.975, effect[["df"]]) * effect[["Std. Error"]], "\\n")
}
"""


def both_methods(simulation: Simulation, studies: int) -> dict[str, np.ndarray]:
    """Each method's estimate and margin for each study."""
    ours, table = [], io.StringIO()
    writer = csv.writer(table)
    writer.writerow(["study", "item", "rater", "system", "score"])
    for seed in range(studies):
        ratings = simulation.ratings(seed)
        writer.writerows((seed, each.item, each.rater, each.system, each.score) for each in ratings)
        (pair,) = analyze(ratings).pairs
        assert pair.high is not None
        ours.append((pair.difference if pair.a == "1" else -pair.difference, pair.high - pair.difference))
    done = subprocess.run(
        ["Rscript", "-e", FIT], input=table.getvalue(), capture_output=True, text=True, check=True
    )
    return {"sumlab": np.array(ours), "lmerTest": np.loadtxt(io.StringIO(done.stdout), ndmin=2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=400, help="simulated studies for each design")
    studies = parser.parse_args().studies
    if not shutil.which("Rscript"):
        sys.exit("This benchmark needs R, with lmerTest (Debian: r-cran-lmertest).")
    print(f"| Design | Raters | Method | Coverage | Median half-width | Power for {DIFFERENCE} |")
    print("| --- " * 6 + "|")
    for design, raters in DESIGNS:
        simulation = Simulation(design, raters, means=(3, 3 + DIFFERENCE), scale=None)
        for method, fits in both_methods(simulation, studies).items():
            estimate, margin = fits.T
            coverage, power = np.mean(abs(estimate - DIFFERENCE) <= margin), np.mean(estimate > margin)
            figures = f"{coverage:.1%} | {np.median(margin):.2f} | {power:.1%}"
            print(f"| {design} | {raters} | {method} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
