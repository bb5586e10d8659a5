"""A corpus's language, which is detected unless the researcher has chosen it."""

from collections import Counter

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models.functions import Left

from annotate.actions.aspects import start_matching
from annotate.actions.projects import log
from annotate.models import Corpus, Pool
from annotate.models.corpus import SEVERAL_LANGUAGES
from ctrlsum.text import language_of

ARTICLES_READ = 60
CHARACTERS_READ = 3000
# Below this share for the commonest language, the corpus has several.
ONE_LANGUAGE = 0.9


def detect(corpus: Corpus) -> None:
    """Read articles from all through the corpus. This may load a model, so call it outside a transaction."""
    undecided = Corpus.objects.filter(pk=corpus.pk, language_chosen=False)
    ids = list(corpus.articles.order_by("pk").values_list("pk", flat=True))
    if not ids or not undecided.exists():
        return
    sample = corpus.articles.filter(
        pk__in={ids[step * len(ids) // ARTICLES_READ] for step in range(ARTICLES_READ)}
    )
    openings = sample.annotate(opening=Left("text", CHARACTERS_READ)).values_list("opening", flat=True)
    votes = Counter(language_of(opening) for opening in openings)
    language, count = votes.most_common(1)[0]
    undecided.update(language=language if count >= ONE_LANGUAGE * votes.total() else SEVERAL_LANGUAGES)
    corpus.refresh_from_db(fields=["language"])


def after_import(corpus: Corpus) -> None:
    """New articles may change the language, and have yet to be matched with the corpus's aspects."""
    detect(corpus)
    start_matching(corpus)


def known(corpus: Corpus) -> str:
    """The corpus's language. That of a corpus which an older release imported is detected now."""
    corpus.refresh_from_db(fields=["language"])
    if not corpus.language:
        detect(corpus)
    return corpus.language


@transaction.atomic
def choose(corpus: Corpus, language: str, user: User | None) -> None:
    """Campaigns that have opened keep the language that they had. Drafts take the new one."""
    Corpus.objects.filter(pk=corpus.pk).update(language=language, language_chosen=True)
    corpus.refresh_from_db()
    corpus.campaigns.filter(pool__state=Pool.State.DRAFT).update(language=language)
    start_matching(corpus)
    log(corpus.project_id, user, "set the language", f"{corpus.name}: {corpus.language_label}")
