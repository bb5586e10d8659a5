// The rater's page: a number key answers the current question and moves on, and Enter submits.
//
// A kind of question may have a script of its own. The form tells it "filled" when a draft has changed a field,
// and the current question gets each key first, as "question-key", which it cancels to keep the key. It sends
// "question-done" to move on. A question may hold smaller ones, and then the keys step through those.
import { autosave } from "./draft.js";

const form = document.getElementById("sheet");
if (form.dataset.draft) autosave(form, undefined, () => form.dispatchEvent(new Event("filled")));

// Feedback and errors are replies to a form. This keeps Back from asking to send that form again.
history.replaceState(null, "");

const TYPED = "textarea, input:not([type=radio], [type=checkbox], [type=hidden])";
const questions = [...form.querySelectorAll(".question")].filter((each) => !each.querySelector(".question"));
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
  const controls = ["[data-focus]", ":checked", "input, textarea"].map((each) => current?.querySelector(each));
  (controls.find(Boolean) ?? form.querySelector(".primary")).focus();
}
form.addEventListener("question-done", () => step(1));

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
const hasProblem = (question) => question.closest("[data-versions]")?.querySelector(".problem");
moveTo(questions.find(hasProblem) ?? unanswered() ?? questions[0], false);
form.addEventListener("focusin", ({ target }) => {
  const question = target.closest(".question");
  if (questions.includes(question)) moveTo(question, false);
});
// Move on after a click with a pointer. The arrow keys also fire clicks, with a `detail` of 0, and must not move
// on.
form.addEventListener("click", (event) => {
  if (event.target.type === "radio" && event.detail) moveTo(unanswered(), false);
});

// Where a pick is the screen's only question, its keys go on working after it is answered.
const picks = questions.length === 1 ? form.querySelector(".picks") : null;
const optionFor = (question, key) => question?.querySelector(`[data-keys~="${CSS.escape(key)}"]`);
// The question that the last key answered with 1. If it has ten points, a 0 that follows makes that 10.
let answeredOne = null;
form.addEventListener("pointerdown", () => (answeredOne = null));

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.key === "Shift") return; // Some keyboards need Shift for digits.
  const ten = event.key === "0" && optionFor(answeredOne, "0");
  if (event.target.matches(TYPED) && !ten) {
    answeredOne = null;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.querySelector(".primary").click();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const offer = new CustomEvent("question-key", { detail: event, cancelable: true });
  if (!ten && current && !current.dispatchEvent(offer)) {
    answeredOne = null;
    return event.preventDefault();
  }
  if (event.repeat) return;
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
