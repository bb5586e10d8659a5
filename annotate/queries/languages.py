"""The language of the texts that a pool's participants read."""

from annotate.models import Pool
from annotate.queries import sql

# A pool's row and its corpus's language come in one statement, so that a rating cycle needs no other.
_POOL = f"""SELECT {sql.columns_of(Pool, "pool")}, corpus.language FROM annotate_pool pool
    LEFT JOIN annotate_study study ON study.pool_id = pool.id
    LEFT JOIN annotate_campaign campaign ON campaign.pool_id = pool.id
    LEFT JOIN annotate_corpus corpus ON corpus.id = COALESCE(study.corpus_id, campaign.corpus_id)
    WHERE pool.id = %s"""


def pool_with_language(pk: int) -> Pool | None:
    if not (found := sql.rows(_POOL, pk)):
        return None
    *columns, language = found[0]
    pool = sql.instance(Pool, columns)
    pool.corpus_language = language  # type: ignore[attr-defined]
    return pool


def corpus_language(pool: Pool) -> str:
    """This runs no statement for a pool that `pool_with_language` has fetched."""
    fetched = pool if hasattr(pool, "corpus_language") else pool_with_language(pool.pk)
    return getattr(fetched, "corpus_language", None) or ""
