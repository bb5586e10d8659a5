"""What the methods paragraph says of screens that show only some of the systems."""

from collections import Counter
from itertools import combinations

from annotate.designs.schedule import subset_from_text
from annotate.models import Screen, Study
from ctrlsum.stats.wording import in_sentence, listed


def about_schedule(study: Study) -> str:
    """Sentences written from the screens that were really made."""
    sentences = []
    for number, page in enumerate(study.design.pages):
        if not any(criterion.kind.shown_at_once for criterion in page.criteria):
            continue
        screens = Screen.objects.filter(item__study=study, page=number, role=Screen.Role.REAL)
        texts = screens.filter(unit__withdrawn=False).values_list("subset", flat=True)
        subsets = [subset_from_text(text) for text in texts]
        if all(len(subset) == len(study.systems) for subset in subsets):
            continue
        met = Counter(pair for subset in subsets for pair in combinations(subset, 2))
        counts = [met[pair] for pair in combinations(range(len(study.systems)), 2)]
        times = " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))
        names = listed([in_sentence(criterion.name) for criterion in page.criteria])
        subject = f"For {names}, a" if len(study.design.pages) > 1 else "A"
        sentences.append(
            f"{subject} schedule of {len(subsets):,} screens, each with some of the systems, "
            f"brought each pair of systems together on {times} of them."
        )
    if study.design.shows_subsets:
        sentences.append("Identical summaries were never set against each other, and do not count as ties.")
    return " ".join(sentences)
