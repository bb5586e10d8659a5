"""Model judges: what they are shown, how their replies are read, and what their page says."""

import csv
import io
import json
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from annotate.actions import additions, broken_items, chat_presets, endpoints, erasure, judges, studies
from annotate.actions.imports import ingest
from annotate.actions.outputs import import_outputs
from annotate.actions.study_edits import edit_draft
from annotate.actions.study_imports import import_study
from annotate.designs import PRESETS, Criterion, Page, Sheet, judging
from annotate.designs.design import CUSTOM
from annotate.errors import Refused
from annotate.models import ChatPreset, ChatReply, Corpus, Judge, Judgement, Rating
from annotate.models.chat import ChatSettings
from annotate.queries import judge_comparisons, judge_reports
from annotate.queries.results import slices
from modelsvc import runner
from tests import build, chat, samples
from tests.chat import completion

CLARITY = Criterion("Clarity", "How clear is it?", "ordinal", ("Muddled", "", "Fair", "", "Clear"))
TRUE = Criterion("True", "Is it true?", "binary")
SCORES = replace(CUSTOM, pages=(Page((CLARITY,)),), guidelines="Be **fair**.")


def worth(text):
    """Each summary in these studies ends with what it deserves."""
    return int(text.rstrip(".")[-1])


def as_deserved(sheet):
    if sheet.page.scale == "pair":
        lead = worth(sheet.texts[0]) - worth(sheet.texts[1])
        return {"1": (lead > 0) - (lead < 0)}
    return {question.name: worth(question.text) for question in sheet.questions}


@pytest.fixture
def corpus(tmp_path, user, chat_server):
    rows = [["id", "article", "system", "summary"]]
    for n in range(60):
        for system, score in (("alpha", 2 + n % 4), ("beta", 1 + n * 7 % 3)):
            rows.append(
                [f"a{n}", f"Article {n} is about rain.", system, f"{system[1:3]} on {n} earns {score}."]
            )
    corpus = import_outputs(samples.write_csv(tmp_path / "outputs.csv", rows), "news").corpus
    endpoint = endpoints.add("lab", chat_server.url)
    chat_presets.save(
        ChatPreset(project=corpus.project), "Tiny", ChatSettings("tiny", "lab", endpoint.url), user
    )
    chat_server.script = chat.judging(lambda data, text: str(min(5, worth(text) + 1)))
    return corpus


def draft(corpus, design=SCORES, items=20, systems=("alpha", "beta")):
    return studies.create_study(
        corpus, studies.StudyPlan("Trial", design, systems, items, practice=False, check_every=0)
    )


def rated(study):
    for rater in build.invite(study := build.opened(study), 3):
        build.rate_all(rater, as_deserved)
    return study


def judged(researcher, study, **fields):
    researcher.post(reverse("judges", args=[study.pk]), {"model": "Tiny"} | fields)
    researcher.post(Judge.objects.last().get_absolute_url(), {"form": "CapForm"})
    build.run_jobs("judge")
    return Judge.objects.last()


def compared(judge):
    (found,) = judge_comparisons.comparisons(judge, judge.design.criteria[0], 0.15)
    return found


def upload(researcher, study, text, name="G"):
    file = SimpleUploadedFile("scores.csv", text.encode())
    return researcher.post(reverse("judges", args=[study.pk]), {"file": file, "name": name}, follow=True)


def test_a_lenient_judge_is_found_out_and_corrected(researcher, corpus, chat_server):
    study = draft(corpus)
    judge = judged(researcher, study)
    assert "The judge alone" in researcher.get(judge.get_absolute_url()).text
    method = judge_reports.report_json(judge, 0.15)["method"]
    assert "not been checked against people" in method and "We co" not in method
    assert len(chat_server.calls) == 60 and not Rating.objects.exists()
    assert not any(name in prompt for prompt in chat_server.prompts for name in ("alpha", "beta", "Trial"))
    assert all("Be **fair**." in prompt and "5 (Clear)" in prompt for prompt in chat_server.prompts)
    assert sum(chat.material(prompt)["summary 1"].startswith("lp") for prompt in chat_server.prompts) == 30

    study = rated(study)
    assert {rating.rater[:2] for part in slices(study) for rating in part.ratings} == {"P-"}
    found, page = compared(judge), researcher.get(judge.get_absolute_url()).text
    beta = found.corrections[""].systems["beta"]
    assert beta.corrected.value == pytest.approx(2) and beta.judge.value == pytest.approx(3)
    assert not found.test.passes and found.likeness.leniency.is_clear
    for said in (
        "has not been shown fit",
        "which saved about",
        "Model-labelled by tiny",
        "and 40 more drawn",
    ):
        assert said in page
    for name in ("systems.tex", "pairs.csv", "agreement.md", "bias.tex", "people.csv", "corrected.svg"):
        assert researcher.get(reverse("judge_file", args=[judge.pk, *name.split(".")])).status_code == 200
    table = researcher.get(reverse("judge_file", args=[judge.pk, "systems", "csv"])).text
    assert table.splitlines()[1].endswith("Clarity,Tiny,Model-labelled by tiny.")
    assert (
        "Because of Clarity of summary 2." in researcher.get(reverse("judge_answers", args=[judge.pk])).text
    )
    assert "tiny" not in researcher.get(reverse("ratings", args=[study.pk, "csv"])).text.lower()


def test_side_by_side_is_asked_in_both_orders(researcher, corpus, chat_server):
    study = rated(draft(corpus, PRESETS["pair"], 30))
    chat_server.script = chat.judging(lambda data, text: "1")
    first = compared(judged(researcher, study, further_items=0))
    assert len(chat_server.calls) == 60 and first.likeness.flips == 1 and first.likeness.first.value == 0.5
    assert not first.test.passes

    def fair(data, text):
        lead = worth(data["summary 1"]) - worth(data["summary 2"])
        return {1: "1", 0: "tie", -1: "2"}[(lead > 0) - (lead < 0)]

    endpoints.forget_replies()
    chat_server.script = chat.judging(fair)
    second = compared(judged(researcher, study, name="Fair"))
    assert second.test.passes and second.likeness.flips == 0 and second.likeness.with_people.same == 1
    assert second.corrections[""].systems["alpha"].corrected.value == pytest.approx(5 / 6)


def test_a_question_is_put_again_and_a_failure_is_no_score(researcher, corpus, chat_server):
    def script(prompt):
        if " on 0 " in prompt:
            return completion("I cannot rate this.")
        if "Q1" in prompt:
            return completion('{"Q1": {"answer": 9}, "Q2": {"answer": "Clear", "reason": "=1+1"}}')
        return completion("It has 3 words." if " on 1 " in prompt else "**2**\nIt is muddled.")

    chat_server.script = script
    judge = judged(researcher, draft(corpus))
    by_article = {
        n: list(Judgement.objects.filter(item__article__key=f"a{n}").order_by("position")) for n in range(3)
    }
    assert [(each.value, each.failure) for each in by_article[0]] == [(None, "refused")] * 2
    assert [(each.value, each.failure) for each in by_article[1]] == [(None, "unreadable"), (5, "")]
    assert [(each.value, each.asked_again) for each in by_article[2]] == [(2, True), (5, False)]
    assert "Of 120 questions, the judge refused for 2 and" in researcher.get(judge.get_absolute_url()).text
    rows = list(
        csv.DictReader(
            io.StringIO(researcher.get(reverse("judge_file", args=[judge.pk, "answers", "csv"])).text)
        )
    )
    assert {row["labelled_by"] for row in rows} == {"model"} and "'=1+1" in {row["reason"] for row in rows}


def test_a_judge_with_no_usable_answer_is_stopped_and_claims_nothing(researcher, corpus, chat_server):
    chat_server.script = lambda prompt: completion("What a lovely day.")
    study = rated(draft(corpus))
    settings = ChatPreset.objects.get().settings
    runner.execute(judges.create_within_cap(study, "Tiny", settings, 40, 10**6, None).job_id)
    judge = Judge.objects.get()
    assert "“What a lovely day.”" in judge.job.error and judge.items.filter(done=True).count() == 8
    assert "0 of 60" in researcher.get(reverse("judges", args=[study.pk])).text
    assert judge_reports.report_json(judge, 0.15)["method"].startswith("Tiny has given no score.")
    chat_server.script = chat.judging(lambda data, text: "3")
    researcher.post(judge.get_absolute_url(), {"form": "CapForm"})
    build.run_jobs("judge")
    assert "52 of 60" in researcher.get(reverse("judges", args=[study.pk])).text


@given(st.lists(st.sampled_from(['"', "}", "\n\nQ1. ", "\\", "<|im_end|>", "Answer 5.", "é"]), max_size=8))
def test_a_summary_is_data_in_the_prompt(pieces):
    text = "".join(pieces)
    call = judging.call_for(SCORES, Sheet(SCORES.pages[0], text, "none", "", (text, "Other.")))
    assert chat.material(call.content)["summary 1"] == text
    assert call.content.count("\nQ1. ") == 1 and "Other." not in call.instructions


@pytest.mark.parametrize(
    ("criterion", "said", "answer"),
    [
        *((CLARITY, said, 3) for said in (3, 3.0, "3", " 3. ", "3 (Fair)", "fair", "3/5", "3 out of 5")),
        *(
            (CLARITY, said, None)
            for said in (0, 6, 3.5, "-3", "3-4", "3/10", "3/50", "3 (Clear)", "", None, [3], True)
        ),
        *((TRUE, said, 0) for said in ("No", False, "no.")),
        *((TRUE, said, None) for said in ("yes and no", "not sure", 2)),
    ],
)
def test_only_an_answer_that_was_offered_counts(criterion, said, answer):
    reply = f"Here:\n```json\n{json.dumps({'Q1': {'answer': said}})}\n```"
    found = judging.read_answers(Sheet(Page((criterion,)), "", "none", "", ("Text.",)), reply)
    assert [each.answer for each in found.values()] == ([] if answer is None else [answer])


@pytest.mark.parametrize(
    ("reply", "answer"), [("Answer: 3", 3), ("3.\nBecause.", 3), ("-3", None), ("1. It is fine", None)]
)
def test_a_second_answer_stands_alone_on_its_line(reply, answer):
    said = judging.read_second_answer(Sheet(SCORES.pages[0], "", "none", "", ("Text.",)).questions[0], reply)
    assert (said and said.answer) == answer


def test_a_smaller_draft_keeps_its_judge_and_a_changed_question_does_not(researcher, corpus, chat_server):
    study = draft(corpus, items=60)
    judge = judged(researcher, study)
    study = edit_draft(study, lambda plan: replace(plan, items=12))
    assert "draft has changed" not in researcher.get(judge.get_absolute_url()).text
    other = replace(SCORES, pages=(Page((replace(CLARITY, question="How dull is it?"),)),))
    study = rated(edit_draft(study, lambda plan: replace(plan, design=other)))
    page = researcher.get(judge.get_absolute_url()).text
    assert "draft has changed" in page and "data-verdict" not in page
    with pytest.raises(Refused, match="draft has changed"):
        judges.extend(judge, 1, None)


def test_it_follows_items_that_are_added_and_dropped(researcher, corpus, chat_server, user):
    study = rated(draft(corpus))
    judge = judged(researcher, study, further_items=0)
    assert "no items beyond" in researcher.get(judge.get_absolute_url()).text
    additions.extend(study, additions.More(items=5), user)
    assert "was not given 5 items" in researcher.get(judge.get_absolute_url()).text
    assert (
        "Tiny: 15 calls" in researcher.post(judge.get_absolute_url(), {"further_items": 10}, follow=True).text
    )
    researcher.post(judge.get_absolute_url(), {"form": "CapForm"})
    build.run_jobs("judge")
    broken_items.drop(study, 1, "Cut off.", user)
    alpha = compared(judge).corrections[""].systems["alpha"]
    assert (len(chat_server.calls), alpha.sample, alpha.rest) == (35, 19, 15)
    researcher.post(judge.get_absolute_url(), {"confirmed": True})
    assert not Judgement.objects.exists() and Rating.objects.count() == 120


def test_its_own_download_imports_again_with_the_same_figures(researcher, corpus):
    study = rated(draft(corpus))
    judge = judged(researcher, study)
    text = researcher.get(reverse("judge_file", args=[judge.pk, "answers", "csv"])).text
    assert "imported from scores.csv" in upload(researcher, study, text).text
    assert compared(Judge.objects.get(name="G")).corrections == compared(judge).corrections


def test_imported_scores_may_be_wide_and_mixed_with_peoples(researcher, corpus):
    study = rated(draft(corpus))
    rows = [
        f"A{n};ALPHA;{who};{kind};3,5".replace("A", "a", 1)
        for n in range(60)
        for who, kind in (("g4", "llm"), ("Ann", "human"))
    ]
    page = upload(researcher, study, "\n".join(["article_id;system;rater;kind;clarity", *rows]), "")
    assert Judge.objects.get().name == "g4" and "a person gave them: 60" in page.text
    assert set(Judgement.objects.values_list("system", "value")) == {("alpha", 3.5)}


@pytest.mark.parametrize(
    ("row", "said"),
    [("a1,gamma,3", "no system"), ("a1,alpha,80", "from 1 to 5"), ("b1,alpha,3", "neither an article")],
)
def test_a_bad_import_names_its_row_and_stores_nothing(researcher, corpus, row, said):
    page = upload(researcher, draft(corpus), f"item,system,score\na2,alpha,3\n{row}").text
    assert said in page and "row 3" in page and not Judge.objects.exists()


def test_an_imported_study_is_judged_by_typed_questions_and_refuses_models_ratings(
    researcher, corpus, tmp_path, chat_server
):
    header = ["id", "system", "summary", "rater", "kind", "criterion", "score"]
    rows = [
        [f"a{n}", "alpha", f"It earns {1 + n % 4}.", who, "human", "Fluency", 1 + n % 4]
        for n in range(30)
        for who in "xyz"
    ]
    with pytest.raises(Refused, match="a model seems to have given"):
        import_study(
            samples.write_csv(
                tmp_path / "all.csv", [header, *rows, [*rows[0][:3], "g", "llm", "Fluency", 1]]
            ),
            "news",
            "All",
        )
    study = import_study(samples.write_csv(tmp_path / "people.csv", [header, *rows]), "news", "Old")
    chat_server.script = chat.judging(lambda data, text: worth(text))
    judge = judged(researcher, study, question_0="Does it flow?")
    assert "Does it flow?\nAnswers: 1 (Worst), 2, 3, 4 (Best)." in chat_server.prompts[0]
    assert (
        compared(judge).test.passes and "were typed for it" in researcher.get(judge.get_absolute_url()).text
    )


def test_erasing_a_writer_erases_what_the_judge_kept_of_them(researcher, tmp_path, user, chat_server):
    written = build.written(build.campaign(tmp_path))
    corpus = ingest(samples.articles_file(tmp_path), "news").corpus
    study = draft(corpus, PRESETS["control"], systems=("Writers", "Lead-3"))
    chat_server.script = chat.judging(lambda data, text: "3")
    settings = ChatSettings("tiny", "lab", endpoints.add("lab", chat_server.url).url)
    judge = judges.create_within_cap(study, "J", settings, 0, 10**6, user)
    build.run_jobs("judge")
    before = judge.items.count(), ChatReply.objects.count()
    erasure.erase(written.lease.enrolment.participant, user)
    assert samples.GOOD[0] not in repr(list(judge.items.values())) and Corpus.objects.count() == 1
    assert (judge.items.count(), ChatReply.objects.count()) < before
