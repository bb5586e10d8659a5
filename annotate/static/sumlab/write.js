// The writer's page: what the checks will say of the length and of copied passages, shown while typing.
import { autosave, deliverLeftovers } from "./draft.js";
import { gettext } from "./translate.js";
import { recordTyping } from "./typing.js";

function editor(box) {
  const area = box.querySelector("textarea");
  const backdrop = area.previousElementSibling;
  const hint = box.querySelector("[data-hint]");
  const refusal = box.querySelector("[data-refusal]");
  let copied = [];

  // The backdrop lies under the box with the same text: it carries the marks and sets the height.
  function paint() {
    let rest = `${area.value}\n`;
    backdrop.replaceChildren();
    for (const passage of copied) {
      const start = rest.indexOf(passage);
      if (start < 0) continue;
      backdrop.append(rest.slice(0, start), Object.assign(document.createElement("mark"), { textContent: passage }));
      rest = rest.slice(start + passage.length);
    }
    backdrop.append(rest);
  }

  const noteFill = recordTyping(area, box.querySelector("[data-typing]"), {
    recordGrowth: "recordGrowth" in area.form.dataset,
    forbidPasting: "forbidPasting" in area.form.dataset,
    article: document.getElementById("article").textContent,
    onRefusal: () => (refusal.hidden = false),
  });
  area.addEventListener("input", () => {
    refusal.hidden = true;
    // From here on, the hint says what these checks make of the new text.
    box.querySelectorAll("[data-check=length], [data-check=copy]").forEach((notice) => notice.remove());
    paint();
  });

  return function update(marks) {
    noteFill();
    if (marks) {
      const { length, problem } = marks[area.name];
      copied = marks[area.name].copied;
      hint.querySelector("[data-length]").textContent = length;
      hint.querySelector("[data-problem]").textContent = problem;
    }
    paint();
  };
}

function start() {
  const form = document.querySelector("form[data-draft]:not([data-started])");
  if (!form) return;
  form.dataset.started = "yes";
  const editors = [...form.querySelectorAll("[data-box]")].map(editor);
  const update = (marks) => editors.forEach((each) => each(marks));
  const refresh = autosave(form, (reply) => update(reply.marks), update);
  update();
  refresh();
  for (const failure of ["htmx:sendError", "htmx:responseError", "htmx:timeout"]) {
    form.addEventListener(failure, ({ detail }) => {
      const notice = form.querySelector("[data-unsent]");
      notice.textContent = [403, 404].includes(detail.xhr.status)
        ? gettext("Your summaries were not stored, because this link no longer works. Please contact the researcher.")
        : gettext("Your summaries did not reach us. They are still here: check your connection and submit again.");
      notice.hidden = false;
      refresh();
    });
  }
}

// Text that was typed without a connection, for a task that another browser has sent since.
async function showLeftovers() {
  const sent = document.querySelector("[data-sent]");
  if (!sent) return;
  // If this fails, the text stays in the browser for the next visit.
  const kept = await deliverLeftovers(sent.dataset.sent, JSON.parse(sent.dataset.state).names).catch(() => []);
  if (kept.length) location.reload();
}

start();
showLeftovers();
document.addEventListener("htmx:afterSettle", start);
