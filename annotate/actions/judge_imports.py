"""Importing the answers that model judges gave elsewhere. It is all or nothing."""

from collections import defaultdict

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import judges, work
from annotate.actions.projects import log
from annotate.designs import judging
from annotate.errors import Refused
from annotate.formats.files import BadFile
from annotate.formats.judge_scores import ScoreRow, read_judge_scores
from annotate.formats.mapped import Mapped
from annotate.formats.rows import Row
from annotate.models import Judge, JudgedItem, Judgement, Study
from annotate.queries.judges import Key
from ctrlsum.stats.tables import as_before_csv


def import_judges(study: Study, source: Mapped, name: str, user: User | None) -> list[Judge]:
    """A judge for each that the file names. `name` is for a file that has only one, named or not."""
    design = judging.for_judges(study.design)
    if not design.criteria:
        raise Refused(judges.NOTHING_TO_ASK)
    by_judge: dict[str, list[ScoreRow]] = defaultdict(list)
    for each in read_judge_scores(source, design.criteria, study.systems):
        by_judge[each.judge].append(each)
    if not by_judge:
        raise BadFile(source.name, " ".join(["no judge's score is left.", *source.notes.cautions]))
    if name and len(by_judge) > 1:
        raise BadFile(source.name, f"it names {len(by_judge)} judges, so leave the name empty.")
    if "" in by_judge and not name:
        raise by_judge[""][0].row.error(
            "it names no judge. Give the judge a name, or fill in a column 'judge'."
        )
    with transaction.atomic():
        study = judges.locked(study)
        places, made = _Places(study), []
        for own_name, rows in by_judge.items():
            made.append(judges.new_judge(study, name or own_name, design, imported_from=source.name[:200]))
            _store(made[-1], rows, places)
        log(study.corpus.project_id, user, "imported judges", f"{source.name}, to “{study.name}”")
    return made


def _store(judge: Judge, rows: list[ScoreRow], places: "_Places") -> None:
    copies = {(item.article_id, item.control, item.value): item for item in judges.copies_of_items(judge)}
    items: dict[Key, JudgedItem] = {}
    answers: dict[tuple[object, ...], Judgement] = {}
    for each in rows:
        article, control, value = request = places.find(each.row)
        if request not in items:
            further = JudgedItem(judge=judge, article_id=article, control=control, value=value)
            items[request] = copies.get(request, further)
            items[request].done = True
            if request not in places.groups:
                further.group = places.group_of(each.row)
        cell = request, each.criterion, each.system, each.against
        if cell in answers:
            each.row.count("Repeated answers of one judge, which are averaged")
            cell = (*cell, each.row.number)  # type: ignore[assignment]
        fields = {
            name: getattr(each, name)
            for name in ("criterion", "system", "against", "value", "position", "reason")
        }
        answers[cell] = Judgement(item=items[request], **fields)
    judges.store_items(judge, list(items.values()))
    Judgement.objects.bulk_create(answers.values(), work.BATCH)


class _Places:
    """Finds the request that a row is about, from an item's number in the study or an article's id."""

    def __init__(self, study: Study) -> None:
        rows = list(study.items.values_list("number", "article", "control", "value", "group"))
        self.numbered = {
            str(number): (article, control, value) for number, article, control, value, _ in rows
        }
        self.groups = {(article, control, value): group for _, article, control, value, group in rows}
        self.articles = dict(study.corpus.articles.values_list("key", "pk"))
        self.on_article: dict[int, list[Key]] = defaultdict(list)
        for request in self.groups:
            self.on_article[request[0]].append(request)
        self.has_controls = any(control != "none" for _, control, _ in self.groups)

    def find(self, row: Row) -> Key:
        item, article = (as_before_csv(row.name(name, required=False)) for name in ("item", "id"))
        if not article and item in self.numbered:
            if self.articles.get(item, self.numbered[item][0]) != self.numbered[item][0]:
                raise row.error(
                    f"'{item}' is both an item's number and another article's id. Name the articles in a "
                    "column 'article_id'."
                )
            return self.numbered[item]
        if (article or item) not in self.articles:
            raise row.error(f"'{article or item}' is neither an article's id nor the number of an item.")
        return self._request(row, self.articles[article or item])

    def _request(self, row: Row, article: int) -> Key:
        if control := row.name("control", 20, required=False).lower():
            return article, control, as_before_csv(row.text("value", 2000, required=False)).strip()
        if len(self.on_article[article]) == 1:
            return self.on_article[article][0]
        if self.has_controls:
            raise row.error(
                "the article alone does not say which request was judged. Add 'control' and 'value'."
            )
        return article, "none", ""

    def group_of(self, row: Row) -> str:
        group, known = row.name("group", 50, required=False), set(self.groups.values())
        if group not in known:
            raise row.error(
                f"an item that the study lacks needs a 'group', one of: {', '.join(sorted(known))}."
            )
        return group
