"""An import is stored in many transactions, and is seen only when it is whole."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotate.actions import staging, studies, systems
from annotate.actions.imports import Target, ingest
from annotate.actions.outputs import import_outputs
from annotate.actions.projects import project_named
from annotate.designs import PRESETS
from annotate.errors import Refused
from annotate.models import Article, Corpus, Fingerprint, Output, Staging, Submission, Summary, System, Task
from annotate.models.staging import filling
from tests import build, samples

STAGED = (Corpus, Article, Task, Submission, Summary, System, Output)


class Killed(BaseException):
    pass


def newts_file(folder, count):
    header, first, *_ = samples.newts_rows()
    rows = [[number, f"A{number}", number, f"{number}. {first[3]}", *first[4:]] for number in range(count)]
    return samples.write_csv(folder / "many.csv", [header, *rows])


def seen_by_others():
    mine = filling.set(None)
    try:
        return [model.objects.count() for model in STAGED]
    finally:
        filling.reset(mine)


def stored():
    return [model._base_manager.count() for model in (*STAGED, Fingerprint)]


def watching(on_progress):
    """A target that calls this after each batch has been stored."""

    def progress(done, total):
        if filling.get():
            on_progress()

    return Target("news", project_named(), progress)


def test_nobody_sees_a_row_until_all_are_in(tmp_path):
    views = []
    ingest(newts_file(tmp_path, 210), watching(lambda: views.append((seen_by_others(), stored()[1]))))
    assert views == [([0] * 7, articles) for articles in (100, 200, 210)]
    assert seen_by_others() == [1, 210, 210, 210, 420, 0, 0] and not Staging.objects.exists()


def test_a_reference_for_an_old_article_arrives_with_the_rest(tmp_path):
    ingest(samples.write_csv(tmp_path / "a.csv", [["id", "text"], ["a", "The mill was sold."]]), "news")
    again = samples.write_csv(
        tmp_path / "b.csv", [["id", "text", "reference"], ["a", "The mill was sold.", "Sold."]]
    )
    meanwhile = []
    ingest(again, watching(lambda: meanwhile.append(Article.objects.get().reference)))
    assert meanwhile == [""] and Article.objects.get().reference == "Sold."


@pytest.mark.parametrize("interruption", [KeyboardInterrupt, OSError])
def test_an_interrupted_import_leaves_the_corpus_as_it_was(tmp_path, interruption):
    ingest(samples.articles_file(tmp_path, 2), "news")
    before = stored()

    def interrupt():
        if stored()[1] > 150:
            raise interruption

    with pytest.raises(interruption):
        ingest(newts_file(tmp_path, 210), watching(interrupt))
    assert stored() == before and not Staging.objects.exists()


def test_a_conflict_in_a_late_batch_stores_none_of_the_earlier_ones(tmp_path):
    ingest(samples.articles_file(tmp_path, 1), "news")
    key = samples.ARTICLES[0]["id"]
    rows = [[key, f"system {number}", "A summary."] for number in range(500)] + [["unknown", "last", "Text."]]
    with pytest.raises(Refused, match="unknown"):
        import_outputs(samples.write_csv(tmp_path / "o.csv", [["id", "system", "summary"], *rows]), "news")
    assert stored()[:7] == [1, 1, 0, 0, 0, 0, 0]


def test_what_a_killed_import_left_is_hidden_and_then_cleared_away(tmp_path, monkeypatch):
    def die():
        raise Killed

    with monkeypatch.context() as patched, pytest.raises(Killed):
        patched.setattr(staging, "_discard", lambda pk: None)  # A killed process tidies nothing.
        ingest(newts_file(tmp_path, 3), watching(die))
    assert stored()[1] == 3 and seen_by_others() == [0] * 7
    staging.clear_away()
    assert stored()[1] == 3
    with pytest.raises(Refused, match="Another file is being imported"):
        ingest(newts_file(tmp_path, 3), "news")
    Staging.objects.update(touched_at=timezone.now() - timedelta(minutes=5))
    assert ingest(newts_file(tmp_path, 2), "news").added["articles"] == 2
    assert stored()[:7] == seen_by_others() == [1, 2, 2, 2, 4, 0, 0]


def replacing(tmp_path, monkeypatch, meanwhile):
    """Replace alpha's two outputs with one, and call `meanwhile` just before that is published."""
    corpus = ingest(samples.articles_file(tmp_path), "news").corpus
    import_outputs(samples.outputs_file(tmp_path, ("alpha", "beta"), 2), "news")
    alpha = corpus.systems.get(name="alpha")
    publish = staging.Stage.publish

    def publish_later(stage):
        mine = filling.set(None)
        meanwhile(alpha)
        filling.reset(mine)
        publish(stage)

    monkeypatch.setattr(staging.Stage, "publish", publish_later)
    rows = [["id", "summary"], [samples.ARTICLES[0]["id"], "New."]]
    return systems.replace_outputs(alpha, samples.write_csv(tmp_path / "new.csv", rows), None)


def test_old_outputs_stay_until_their_replacements_are_all_in(tmp_path, monkeypatch):
    views = []

    def look(alpha):
        views.append((System.objects.count(), alpha.outputs.count(), Output._base_manager.count()))
        systems.rename(alpha, "ours", None)

    assert replacing(tmp_path, monkeypatch, look) == "“ours” now has 1 output, in place of 2."
    assert views == [(2, 2, 5)] and stored()[5:7] == [2, 3]
    assert Output.objects.get(system__name="ours").text == "New."


def test_outputs_that_a_study_took_up_meanwhile_are_not_replaced(tmp_path, monkeypatch):
    def open_a_study(alpha):
        plan = studies.StudyPlan("Quick", PRESETS["quality"], ["alpha", "beta"])
        build.opened(studies.create_study(alpha.corpus, plan))

    with pytest.raises(Refused, match="in use: the study “Quick”"):
        replacing(tmp_path, monkeypatch, open_a_study)
    assert stored()[5:7] == [2, 4] and not Output.objects.filter(text="New.").exists()


def test_a_system_that_was_deleted_meanwhile_stays_deleted(tmp_path, monkeypatch):
    with pytest.raises(Refused, match="“alpha” has been deleted"):
        replacing(tmp_path, monkeypatch, lambda alpha: System.objects.filter(pk=alpha.pk).delete())
    assert stored()[5:7] == [1, 2]
