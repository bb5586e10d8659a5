"""The default system says only what the article says. t5-small stands in for its summarizer."""

import json
import re

import pytest
from django.core.management import CommandError, call_command

from ctrlsum.control import Request
from ctrlsum.systems import Output, load
from ctrlsum.text import content_stems
from tests.samples import ARTICLES

FLOOD = ARTICLES[0]["text"]
BRANDT = FLOOD.replace("Odile Farrant", "David Brandt")


@pytest.fixture(scope="module")
def default():
    return load("default:google-t5/t5-small")


def one(system, *request):
    return system.summarize([Request(*request)])[0]


@pytest.mark.drill
def test_one_keyword_from_a_short_sentence_invents_nothing(default):
    asked = [(FLOOD, "passengers"), (ARTICLES[1]["text"], "cameras"), (ARTICLES[3]["text"], "nurses")]
    outputs = default.summarize([Request(article, "keywords", keyword) for article, keyword in asked])
    for (article, keyword), output in zip(asked, outputs, strict=True):
        assert keyword in output.text.lower() and not output.note
        assert content_stems(output.text) <= content_stems(article)
        assert set(re.findall(r"\d+", output.text)) <= set(re.findall(r"\d+", article))


@pytest.mark.parametrize("control", [("none",), ("length", "4"), ("keywords", "hurt"), ("purpose",)])
def test_a_very_short_article_is_not_padded(default, control):
    assert one(default, "Nobody was hurt.", *control).text.lower().replace(" .", ".") == "nobody was hurt."


@pytest.mark.drill
def test_a_length_that_the_article_cannot_fill_is_reported_and_distorts_nothing(default):
    output = one(default, FLOOD, "length", "4")
    assert output.note == "The article has only 106 words, too few for a summary of 80 words or more."
    assert output.text.count("down") == output.text.count("down to one lane")
    assert 45 <= len(output.text.split()) < 80


@pytest.mark.drill
def test_a_question_that_the_article_does_not_answer_gets_a_note(default):
    unanswered = one(default, FLOOD, "question", "Who won the World Cup?")
    assert unanswered == Output("", "The article does not seem to answer this question.")
    assert one(default, FLOOD, "question", "Who is the rail manager?") == Output("Odile Farrant")


def test_an_absent_topic_gets_a_note(default):
    assert "little or nothing on this topic" in one(default, FLOOD, "topic", "opera, orchestras").note
    assert not one(default, FLOOD, "topic", "trains and buses").note


@pytest.mark.drill
def test_a_namesake_is_not_taken_for_the_entity(default):
    note = one(default, BRANDT, "entity", "Michelle Brandt").note
    assert note == "The article does not name Michelle Brandt. It does name David Brandt."


@pytest.mark.drill
def test_an_entity_in_lower_case_is_named(default):
    output = one(default, BRANDT, "entity", "david brandt")
    assert "David Brandt" in output.text and not output.note


def test_the_command_says_how_many_outputs_have_a_note(tmp_path, capsys):
    requests, out = tmp_path / "requests.jsonl", tmp_path / "out.jsonl"
    rows = [{"article": FLOOD, "control": "topic", "value": value} for value in ("opera", "trains")]
    requests.write_text("\n".join(map(json.dumps, rows)))
    call_command("summarize", requests, out=out, system="default:google-t5/t5-small")
    assert "Not done quite as asked: 1." in capsys.readouterr().out
    assert [bool(json.loads(line)["note"]) for line in out.read_text().splitlines()] == [True, False]


def test_a_signature_names_only_the_models_that_wrote_the_output(default):
    assert "t5-small" in default.signature("entity") and default.signature("entity").endswith("|v:4")
    for control in ("topic", "question"):
        assert "summarizer:unused" in default.signature(control)
        assert "MiniLM" in default.signature(control)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("default:{folder}/missing", "Found no model"),
        ("default:distilbert/distilgpt2", "not a sequence-to-sequence model"),
        ("lead-3:no-such/model", "uses no model"),
    ],
)
def test_a_model_that_cannot_have_written_the_output_is_refused(tmp_path, name, message):
    requests, out = tmp_path / "requests.jsonl", tmp_path / "out.jsonl"
    requests.write_text(json.dumps({"article": FLOOD, "control": "topic", "value": "trains"}))
    with pytest.raises(CommandError, match=message):
        call_command("summarize", requests, out=out, system=name.format(folder=tmp_path))
    assert not out.exists()


def test_an_empty_output_has_a_note_and_is_counted_as_empty_and_not_as_copied(tmp_path, capsys):
    assert one(load("lead-3"), "...") == Output("", "The system wrote nothing.")
    outputs = tmp_path / "outputs.jsonl"
    rows = [{"article": FLOOD, "summary": summary} for summary in ("", "Trains have stopped.")]
    outputs.write_text("\n".join(map(json.dumps, rows)))
    call_command("score", outputs, json=True)
    (result,) = json.loads(capsys.readouterr().out)["results"]
    assert result["metrics"]["copied_whole"]["value"] == 0
    assert (result["empty"], result["metrics"]["empty"]["value"]) == (1, 50)
    call_command("score", outputs)
    assert "Empty outputs: 1 of 2." in capsys.readouterr().out
