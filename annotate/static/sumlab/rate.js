// The rater's page: a number key answers the current question and moves on, and Enter submits.
import { autosave } from "./draft.js";

const form = document.getElementById("sheet");
if (form.dataset.draft) autosave(form);

const TYPED = "textarea, input:not([type=radio], [type=checkbox], [type=hidden])";
const questions = [...form.querySelectorAll(".question")];
const isAnswered = (question) => question.querySelector(":checked") || question.querySelector(TYPED)?.value;
const unanswered = () => questions.find((question) => !isAnswered(question));
let current = null;

function moveTo(question, scroll = true) {
  current?.classList.remove("current");
  current = question;
  current?.classList.add("current");
  if (scroll) (current ?? form.querySelector(".primary")).scrollIntoView({ block: "nearest" });
}

function step(by) {
  const index = current ? questions.indexOf(current) : questions.length;
  moveTo(questions[Math.max(0, index + by)]);
  (current?.querySelector(":checked") ?? current?.querySelector("input") ?? form.querySelector(".primary")).focus();
}

// In a long source the first mention may be far below the fold.
const source = document.querySelector(".source");
const marks = [...document.querySelectorAll(".source mark")];
const nextMark = document.getElementById("next-mark");
if (marks.length && source.scrollHeight > source.clientHeight) {
  nextMark.hidden = false;
  nextMark.addEventListener("click", () => {
    marks[0].scrollIntoView({ block: "center" });
    marks.push(marks.shift());
  });
}

// After a refused submit every question has an answer, so start at the one that needs another.
moveTo(questions.find((question) => question.querySelector(".problem")) ?? unanswered() ?? questions[0], false);
form.addEventListener("focusin", ({ target }) => {
  const question = target.closest(".question");
  if (question) moveTo(question, false);
});
// Move on after a click with a pointer. The arrow keys also fire clicks, with a `detail` of 0, and must not move
// on.
form.addEventListener("click", (event) => {
  if (event.target.type === "radio" && event.detail) moveTo(unanswered(), false);
});

const picks = form.querySelector(".picks");
const optionFor = (question, key) => question?.querySelector(`[data-keys~="${CSS.escape(key)}"]`);
// The question that the last key answered with 1. If it has ten points, a 0 that follows makes that 10.
let answeredOne = null;
form.addEventListener("pointerdown", () => (answeredOne = null));

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.matches(TYPED)) return;
  if (event.key === "Shift") return; // Some keyboards need it for digits.
  const ten = event.key === "0" && optionFor(answeredOne, "0");
  const option = optionFor(picks ?? current, event.key.toLowerCase());
  answeredOne = option && !picks && event.key === "1" ? current : null;
  if (ten) {
    ten.click();
  } else if (option) {
    option.click();
    if (picks) option.focus();
    else step(1);
  } else if (event.key.toLowerCase() === "m") {
    nextMark?.click();
  } else if (event.key === "Backspace") {
    step(-1);
  } else if (event.key === "Enter" && !event.target.matches("a, button, summary")) {
    form.querySelector(".primary").click();
  } else {
    return;
  }
  event.preventDefault();
});
