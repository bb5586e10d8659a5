"""Whether an article supports a summary. The model is `ctrlsum.neural.entailment.Entailment`."""

from ctrlsum.faithfulness.claims import Claim

__all__ = ["Claim"]
