"""How the raters chose: their agreement, and their leaning toward the first or the longer summary."""

import numpy as np

from ctrlsum.stats.agreement import fleiss_kappa
from ctrlsum.stats.alpha import alphas
from ctrlsum.stats.choices.data import ChoiceArrays
from ctrlsum.stats.choices.model import Model, tested
from ctrlsum.stats.choices.results import Bias, Chooser
from ctrlsum.stats.moments import Undefined
from ctrlsum.stats.ratings import Codes, Floats, codes, firsts, means
from ctrlsum.stats.results import Alpha


def biases(choices: ChoiceArrays) -> dict[str, Bias]:
    found = {"first": _bias(choices, np.ones(len(choices.a)), "the systems never changed places")}
    if choices.longer.any():
        found["longer"] = _bias(choices, choices.longer, "length cannot be told from the system")
    return found


def _bias(choices: ChoiceArrays, advantage: Floats, if_confounded: str) -> Bias:
    """`advantage` is 1 where `a` has it, -1 where `b` has it, and otherwise 0."""
    n = int(np.count_nonzero(advantage))
    share = 0.5 + float(advantage @ (choices.outcome - 0.5)) / n
    model = Model(choices, advantage)
    try:
        estimate = model.estimate(np.eye(model.size)[-1])
    except Undefined:
        return Bias(n, share, reason=if_confounded)
    for_any_raters = tested(estimate.value, estimate.for_any_raters)
    for_panel = tested(estimate.value, estimate.for_panel)
    return Bias(n, share, estimate.value, *for_any_raters, *for_panel, estimate.reason)


def _answers(choices: ChoiceArrays) -> tuple[Codes, Codes, Floats]:
    """One row for each rater of each pair of summaries: the row of a choice, the pair, and the answer.

    The answer does not depend on the order shown. A rater's repeated answers count once, by their balance.
    """
    low, high = np.minimum(choices.a, choices.b), np.maximum(choices.a, choices.b)
    unit = codes(choices.item, low, high)
    group = codes(unit, choices.rater)
    lean = np.where(choices.a == low, 1, -1) * (choices.outcome - 0.5)
    rows = firsts(group)
    return rows, unit[rows], np.sign(means(group, lean))


def agreement(choices: ChoiceArrays) -> tuple[dict[str, Alpha], float]:
    """Krippendorff's alphas and Fleiss' kappa, over pairs of summaries. Raises `Undefined`."""
    rows, unit, answer = _answers(choices)
    if np.bincount(unit).max() < 2:
        raise Undefined("no pair of summaries has two raters")
    # Each pair enters both ways round, or chance agreement would depend on how the systems are named.
    units, answers = np.concatenate([unit, unit + unit.max() + 1]), np.concatenate([answer, -answer]) + 0.0
    return alphas(units, answers, np.tile(choices.item[rows], 2)), fleiss_kappa(units, answers)


def choosers(choices: ChoiceArrays) -> dict[str, Chooser]:
    rows, unit, answer = _answers(choices)
    same = codes(unit, (answer + 1).astype(np.intp))
    others = np.bincount(choices.rater[rows], np.bincount(unit)[unit] - 1)
    alike = np.bincount(choices.rater[rows], np.bincount(same)[same] - 1)
    counts = np.bincount(choices.rater)
    ties = means(choices.rater, (choices.outcome == 0.5).astype(float))
    first = means(choices.rater, choices.outcome)
    return {
        name: Chooser(
            int(counts[code]),
            float(ties[code]),
            float(first[code]),
            float(alike[code] / others[code]) if others[code] else None,
        )
        for code, name in enumerate(choices.raters)
    }
