"""A system's notes show wherever its outputs or their scores do."""

from annotate.actions.experiments import Plan, start_experiment
from annotate.actions.imports import ingest
from annotate.actions.outputs import import_outputs
from annotate.models import Output
from annotate.queries.captions import captioned
from ctrlsum.guard.absence import NO_TOPIC
from tests import build, samples
from tests.formats.files import json_lines

FIRST = samples.ARTICLES[0]
SYSTEM = "default:google-t5/t5-small"


def experiment_on(corpus, tmp_path, *topics):
    rows = [["id", "control", "value"], *([FIRST["id"], "topic", topic] for topic in topics)]
    requests = samples.write_csv(tmp_path / "requests.csv", rows)
    experiment = start_experiment(corpus, Plan([SYSTEM, "lead-3"], []), requests)
    build.run_jobs("experiment")
    return experiment


def test_an_experiment_counts_the_notes_of_its_own_requests(researcher, tmp_path):
    articles = samples.write_csv(tmp_path / "articles.csv", [["id", "article"], [FIRST["id"], FIRST["text"]]])
    corpus = ingest(articles, "news").corpus
    absent = experiment_on(corpus, tmp_path, "opera", "chess openings", "trains and buses")
    present = experiment_on(corpus, tmp_path, "trains and buses")

    warning = f"{SYSTEM} gave 2 outputs a note, such as “{NO_TOPIC}”"
    page = researcher.get(absent.get_absolute_url()).text
    assert warning in page and "lead-3 gave" not in page
    assert all(warning in result.caption for result in captioned(absent))
    assert researcher.get(absent.results.get(name=SYSTEM).system.get_absolute_url()).text.count(NO_TOPIC) == 2
    assert NO_TOPIC not in researcher.get(present.get_absolute_url()).text


def test_the_notes_that_summarize_wrote_are_imported_and_a_persons_are_not(db, tmp_path):
    row = {"article": FIRST["text"], "summary": "A summary.", "note": NO_TOPIC}
    import_outputs(json_lines(tmp_path, row | {"system": "ours", "signature": "system:default"}), "news")
    import_outputs(json_lines(tmp_path, row | {"system": "theirs"}), "news")
    assert dict(Output.objects.values_list("system__name", "note")) == {"ours": NO_TOPIC, "theirs": ""}
