"""The job that finds how closely each article comes to each of a corpus's aspects."""

from annotate.actions import aspects, languages
from annotate.actions.imports import batches
from annotate.models import Article, AspectMatch, Corpus, PassageVectors
from ctrlsum.neural.embedding import Embedder, model_for
from ctrlsum.topics import coverage
from modelsvc.faults import disk_is_full
from modelsvc.runner import JobError, Run

ARTICLES_A_STEP = 25


def match_aspects(run: Run, corpus_id: int) -> None:
    """An article is embedded only once, so a second run does little more than what is new."""
    corpus = Corpus.objects.get(pk=corpus_id)
    if not (wanted := list(corpus.aspects.all())):
        return
    language = languages.known(corpus)
    run.log("Loading the embedding model. The first run downloads it.")
    embedder = _embedder(language)
    signature = f"{embedder.signature}|language:{language}"
    queries = embedder.embed([aspect.phrase for aspect in wanted])
    ids = list(corpus.articles.order_by("pk").values_list("pk", flat=True))
    done = 0
    for batch in batches(ids, ARTICLES_A_STEP):
        stored = list(PassageVectors.objects.filter(article__in=batch, signature=signature))
        unread = Article.objects.filter(pk__in=set(batch) - {each.article_id for each in stored}).only("text")
        new = [_embedded(article, embedder, language, signature) for article in unread]
        matches = []
        for each in [*stored, *new]:
            found = coverage.closest(bytes(each.vectors), queries)
            for aspect, (passage, score) in zip(wanted, found, strict=True):
                start, end = each.spans[passage]
                place = {"article_id": each.article_id, "start": start, "end": end}
                matches.append(AspectMatch(aspect=aspect, score=round(score, 3), **place))
        with run.step():
            aspects.store_matches(new, matches)
        done += len(batch)
        run.progress(done, len(ids))
    with run.finish():
        aspects.give_usual_bars(wanted)


def _embedder(language: str) -> Embedder:
    try:
        return Embedder(model_for(language))
    except OSError as error:
        if disk_is_full(error):
            raise
        cause = str(error).partition("\n")[0]
        raise JobError(
            f"The embedding model could not be downloaded. Is the Hub in reach? {cause}"
        ) from error


def _embedded(article: Article, embedder: Embedder, language: str, signature: str) -> PassageVectors:
    spans = coverage.passages(article.text, language)
    vectors = embedder.embed([article.text[span.start : span.end] for span in spans])
    places = [[span.start, span.end] for span in spans]
    return PassageVectors(
        article=article, signature=signature, spans=places, vectors=coverage.packed(vectors)
    )
