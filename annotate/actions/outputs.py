"""Systems' outputs: generated here, or uploaded."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from annotate.actions import languages
from annotate.actions.imports import ImportReport, Target, batches, store_articles
from annotate.actions.staging import Stage
from annotate.formats.files import check_rows
from annotate.formats.outputs import OutputRow, read_outputs
from annotate.formats.tables import Mapped, Source
from annotate.formats.unread import which_system
from annotate.models import Corpus, Output, System
from annotate.queries.renamed import systems_by_name


def generated_system(corpus: Corpus, name: str, signature: str) -> System:
    """Return the system that stores outputs with this signature.

    Outputs made with different settings must not mix. If the name is in use with another signature, a number
    is added to it.
    """
    known = systems_by_name(corpus)
    for turn in count(1):
        numbered = name[-190:]
        if turn > 1:
            numbered += f" {turn}"
        system = (
            known.get(numbered)
            or corpus.systems.get_or_create(name=numbered, defaults={"signature": signature})[0]
        )
        if system.signature == signature:
            break
    return system


def import_outputs(
    path: Source,
    into: Target | str,
    read: Callable[[Source], Iterator[OutputRow]] = read_outputs,
    *,
    holder: System | None = None,
) -> ImportReport:
    """Import any model's outputs, under the rules of `imports`.

    With a `holder`, they are all stored as that system's, whichever the rows name.
    """
    target, source = Target.of(into), Mapped.of(path)
    total = check_rows(read(source), target.progress)
    added: Counter[str] = Counter()
    empty = 0
    with target.staged() as (corpus, stage):
        renamed = {name: system for name, system in systems_by_name(corpus).items() if name != system.name}
        for rows in batches(read(source)):
            for row in rows:
                if row.system in renamed:
                    raise row.row.error(
                        f"'{row.system}' has been renamed '{renamed[row.system].name}', and a study still "
                        "knows it by the old name. Use the new name, or another one for a different system."
                    )
            empty += sum(not row.text.strip() and not row.failure for row in rows)
            with stage.step():
                _store_outputs(corpus, rows, article_ids(corpus, rows, added, stage), added, holder)
        _name_lookalikes(corpus, source)
        if added["articles"]:
            stage.afterwards.append(lambda: languages.after_import(corpus))
    return ImportReport(corpus, source.notes.rows or total, added, empty)


def _store_outputs(
    corpus: Corpus,
    rows: Sequence[OutputRow],
    articles: dict[str, int],
    added: Counter[str],
    holder: System | None,
) -> None:
    names = dict.fromkeys(row.system for row in rows)
    systems = {name: holder or corpus.systems.get_or_create(name=name)[0] for name in names}
    stored = Output.objects.filter(system__in=systems.values(), article__in=articles.values())
    known = {(o.system_id, o.article_id, o.control, o.value): o for o in stored}
    for row in rows:
        request = {"article_id": articles[row.key], "control": row.control, "value": row.value}
        output = Output(
            system=systems[row.system],
            group=row.group,
            text=row.text,
            note=row.note,
            failure=row.failure,
            **request,
        )
        key = (output.system_id, output.article_id, row.control, row.value)
        if key not in known and output.system.signature:
            # An experiment would take the row for that system's own output, and score it as such.
            raise row.row.error(
                f"'{row.system}' names outputs that were generated here. Give yours another name."
            )
        if known.setdefault(key, output).text != row.text:
            raise row.row.error(
                f"'{row.system}' already has another summary for this article and control. "
                + which_system(row.row)
            )
    added["outputs"] += len(
        Output.objects.bulk_create([output for output in known.values() if not output.pk])
    )


def _name_lookalikes(corpus: Corpus, source: Mapped) -> None:
    """One file's spellings are merged, but the corpus may hold another from an earlier import."""
    for name in corpus.systems.values_list("name", flat=True):
        if (first := source.notes.first_spelling("system", name)) != name:
            source.notes.remark(
                f"The corpus has two systems, '{first}' and '{name}', with much the same name."
            )


def article_ids(
    corpus: Corpus, rows: Sequence[OutputRow], added: Counter[str], stage: Stage | None = None
) -> dict[str, int]:
    """The articles of one batch by key, storing those that the rows bring along."""
    store_articles(corpus, [row.article for row in rows if row.article], added, stage)
    ids = dict(corpus.articles.filter(key__in={row.key for row in rows}).values_list("key", "pk"))
    for row in rows:
        if row.key not in ids:
            raise row.row.error(
                f"the corpus has no article '{row.key}'. Import it first, or add an 'article' column."
            )
    return ids
