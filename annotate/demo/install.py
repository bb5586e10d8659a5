"""Installs the demo through the same actions that people's clicks call."""

import random
import tomllib
from collections import Counter
from dataclasses import asdict
from importlib.resources import files
from typing import Any

from django.db import transaction

from annotate.actions import campaigns, crowd, raters, rating, studies, topics, work, writing
from annotate.actions.imports import store_articles
from annotate.actions.projects import project_named
from annotate.designs import PRESETS
from annotate.errors import Refused
from annotate.formats.articles import parse_article
from annotate.formats.newts import Brief
from annotate.formats.rows import Row
from annotate.models import Corpus, Study, Task
from annotate.queries.offers import LEAD, REFERENCE
from annotate.queries.screens import sheets_of
from ctrlsum.checks import POLICIES
from ctrlsum.control import mentions
from ctrlsum.installation import has_models
from ctrlsum.topics import suggest_sentence
from modelsvc.models import Job
from modelsvc.runner import claim

NAME = "Demo: Lenn Valley news"
FOCUSED = "Entity-focused"
SIMULATED = "These ratings are simulated, and the texts are model-written. No person rated them."


@transaction.atomic
def install_demo() -> None:
    """Add the demo, unless it is already there. In the light install it has no campaign."""
    if Corpus.objects.filter(is_demo=True).exists():
        return
    if (project := project_named()).corpora.filter(name=NAME).exists():
        raise Refused(f"The demo needs the corpus name “{NAME}”, which is taken.")
    data = tomllib.loads(files(__package__).joinpath("demo.toml").read_text("utf-8"))
    corpus = project.corpora.create(name=NAME, is_demo=True)
    _add_articles(corpus, data)
    if has_models():
        _add_campaign(corpus, data)
    _simulate(_study(corpus, "Finished study (simulated ratings)", items=24))
    raters.invite(
        _study(corpus, "Open study", items=5), ["Expert 1", "Expert 2", "Expert 3"], even_shares=True
    )


def _add_campaign(corpus: Corpus, data: dict[str, Any]) -> None:
    from annotate.handlers.topics import seed_topics

    briefs = {
        each["tid"]: Brief(number=each["tid"], sentence=suggest_sentence(each["phrases"].split(", ")), **each)
        for each in data["topics"]
    }
    articles = {article.key: article for article in corpus.articles.all()}
    for each in data["articles"]:
        Task.objects.create(
            article=articles[each["id"]], topics=[asdict(briefs[tid]) for tid in each["topics"]]
        )
    topics.add_imported(corpus, briefs.values())
    topics.seed_imported(corpus)
    # The campaign needs the model now, before any worker is up.
    if run := claim(Job.objects.get(scope=corpus.scope).pk):
        seed_topics(run, corpus.pk)
    plan = campaigns.CampaignPlan(
        "Demo campaign", campaigns.INSTRUCTIONS, POLICIES["default"], imported_pairs=True, record_growth=True
    )
    pool = campaigns.open_campaign(corpus, plan).pool
    work.set_open(pool, True)
    pool.refresh_from_db()
    for submission in data["submissions"]:
        if lease := work.claim(crowd.enter(pool)):
            writing.submit(lease, 1, submission["summaries"])


def _add_articles(corpus: Corpus, data: dict[str, Any]) -> None:
    rows = [
        parse_article(
            Row(
                "demo.toml",
                number,
                each | {"article": each["text"], "split": "test" if number % 4 == 1 else "train"},
            )
        )
        for number, each in enumerate(data["articles"], 1)
    ]
    articles = store_articles(corpus, rows, Counter())
    system = corpus.systems.create(name=FOCUSED, signature="model-written for the demo")
    for each in data["articles"]:
        article = articles[each["id"]]
        system.outputs.create(article=article, control="entity", value=each["entity"], text=each["summary"])


def _study(corpus: Corpus, name: str, items: int) -> Study:
    study = studies.create_study(
        corpus, studies.StudyPlan(name, PRESETS["control"], [FOCUSED, REFERENCE, LEAD], items)
    )
    work.set_open(study.pool, True)
    return Study.objects.get(pk=study.pk)


def _simulate(study: Study) -> None:
    """Six raters of differing strictness, who like a summary that names the entity."""
    generator = random.Random(0)
    panel = [
        (rater, generator.gauss(0, 0.3))
        for rater in raters.invite(study, [f"Simulated rater {number}" for number in range(1, 7)])
    ]
    for _ in range(2 * study.items.count()):
        for rater, leniency in generator.sample(panel, len(panel)):
            if lease := rating.next_lease(rater):
                sheet = sheets_of(study, [lease])[lease.pk]
                answers = {}
                for question in sheet.questions:
                    text = sheet.texts[(question.position or 1) - 1]
                    merit = 4.3 if mentions(text, sheet.value) else 1.5 + min(len(text), 300) / 400
                    answers[question.name] = min(5, max(1, round(generator.gauss(merit + leniency, 0.7))))
                rating.submit(lease, sheet, answers)
    work.set_open(study.pool, False)
    Study.objects.filter(pk=study.pk).update(provenance=SIMULATED)
