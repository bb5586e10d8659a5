"""Finding the articles that a model was trained on, so that it is never scored on them without a warning."""

from collections.abc import Iterable

from annotate.models import Article, Corpus, Training
from annotate.models.inputs import TrainingInputs
from annotate.queries.inputs import recorded


def trainings_named(project_id: int, systems: Iterable[str]) -> dict[str, Training]:
    """Those of the systems that are models trained here, whether named as such or by their folder."""
    trainings = list(Training.objects.filter(project=project_id).defer("curve", "progress"))
    found = {}
    for name in systems:
        model = name.partition(",")[0].strip()
        for training in trainings:
            if model == training.name or (training.artifact_id and str(training.artifact_id) in model):
                found[name] = training
    return found


def trained_on(training: Training, corpus: Corpus) -> set[int]:
    """The ids of the corpus's articles whose text is in the model's training data, from whichever corpus."""
    learnt = Article.objects.filter(corpus=training.corpus_id, split="train")
    if training.release_id:
        learnt = learnt.exclude(tasks__submissions=None)
    rows = learnt.values_list("pk", "digest")
    if inputs := recorded(training, TrainingInputs):
        ids = set(inputs.train)
        digests = {digest for pk, digest in rows if pk in ids}
    else:
        # Without a list of its articles, every one that it could have been given is taken as seen.
        digests = {digest for _, digest in rows}
    return {pk for pk, digest in corpus.articles.values_list("pk", "digest") if digest in digests}


def trained_on_by(trainings: Iterable[Training], corpus: Corpus) -> dict[int, str]:
    """For each article that any of these models was trained on, the name of one that was."""
    return {pk: training.name for training in trainings for pk in trained_on(training, corpus)}
