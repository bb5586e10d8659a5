"""The language of the texts that a pool's participants read."""

from annotate.models import Pool

# A pool's row and its corpus's language come in one statement, so that a rating cycle needs no other.
_POOL = """SELECT pool.*, corpus.language AS corpus_language FROM annotate_pool pool
    LEFT JOIN annotate_study study ON study.pool_id = pool.id
    LEFT JOIN annotate_campaign campaign ON campaign.pool_id = pool.id
    LEFT JOIN annotate_corpus corpus ON corpus.id = COALESCE(study.corpus_id, campaign.corpus_id)
    WHERE pool.id = %s"""


def pool_with_language(pk: int) -> Pool | None:
    return next(iter(Pool.objects.raw(_POOL, [pk])), None)


def corpus_language(pool: Pool) -> str:
    """This runs no statement for a pool that `pool_with_language` has fetched."""
    fetched = pool if hasattr(pool, "corpus_language") else pool_with_language(pool.pk)
    return getattr(fetched, "corpus_language", None) or ""
