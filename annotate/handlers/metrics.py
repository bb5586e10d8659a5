"""The job that scores a study's summaries with automatic metrics."""

from annotate.actions.studies import store_metrics
from annotate.models import Item
from ctrlsum.metrics.overlap import copied_share, rouge
from ctrlsum.text import words
from modelsvc.runner import Run


def score_study(run: Run, study_id: int) -> None:
    """The automatic metrics that the results page sets against the ratings."""
    items = list(Item.objects.filter(study=study_id).values_list("pk", flat=True))
    for done, pk in enumerate(items, 1):
        item = Item.objects.select_related("article").filter(pk=pk).first()
        if item is None:
            # The draft has been edited or deleted meanwhile. An edit starts a job of its own.
            return
        article, candidates = item.article, list(item.candidates.exclude(system=""))
        for candidate in candidates:
            text = candidate.text
            candidate.metrics = {
                "Length in words": len(words(text)),
                "Copied trigrams": copied_share(article.text, text),
            }
            if article.reference and text != article.reference:
                scores = rouge(article.reference, text)
                candidate.metrics |= {
                    name.replace("rouge", "ROUGE-"): score for name, score in scores.items()
                }
        with run.step():
            store_metrics(candidates)
        run.progress(done, len(items))
