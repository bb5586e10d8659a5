"""BERTScore (Zhang et al., 2020), rescaled with its authors' baseline, as the CTRLsum paper reports it."""

from collections.abc import Sequence
from importlib.resources import files

from bert_score import BERTScorer
from bert_score.utils import model2layers
from transformers import AutoTokenizer

MODEL = "FacebookAI/roberta-large"


class BertScore:
    """A loaded scorer. The bert-score package must have a baseline for its `model`."""

    def __init__(self, model: str = MODEL) -> None:
        name = model.rpartition("/")[2]
        baseline = str(files("bert_score") / "rescale_baseline" / "en" / f"{name}.tsv")
        self._scorer = BERTScorer(
            model, model2layers[name], lang="en", rescale_with_baseline=True, baseline_path=baseline
        )
        # The baselines assume a prefix space. The package asks for one in a way that transformers 5 ignores.
        self._scorer._tokenizer = AutoTokenizer.from_pretrained(model, add_prefix_space=True)
        self.signature = f"bertscore:{model},layer {model2layers[name]},rescaled"

    def __call__(self, summary: str, references: Sequence[str]) -> float:
        """The F1 against the best reference: 1 for the same text, about 0 for an unrelated or empty one."""
        return float(self._scorer.score([summary], [list(references)])[2]) if summary.strip() else 0.0
