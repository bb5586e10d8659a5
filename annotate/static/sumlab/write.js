// The writer's page: live sentence counts, marks on copied passages, and the typing record.
import { autosave, deliverLeftovers } from "./draft.js";

const IDLE_SECONDS = 30;

function editor(box) {
  const area = box.querySelector("textarea");
  const backdrop = area.previousElementSibling;
  const hint = box.querySelector("[data-hint]");
  const record = box.querySelector("[data-typing]");
  let copied = [];
  let length = area.value.length;
  let last = 0;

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

  area.addEventListener("input", (event) => {
    let [typed = 0, pasted = 0, seconds = 0] = record.value.split(",").map(Number);
    const added = Math.max(0, area.value.length - length);
    if (/^insertFrom(Paste|Drop)/.test(event.inputType)) pasted += event.data?.length ?? added;
    else typed += added;
    const now = Math.floor(Date.now() / 1000);
    seconds += last ? Math.min(Math.max(0, now - last), IDLE_SECONDS) : 0;
    [length, last] = [area.value.length, now];
    record.value = [typed, pasted, seconds].join();
    paint();
  });

  return function update(marks) {
    length = area.value.length;
    if (marks) {
      const { sentences } = marks[area.name];
      const least = Number(hint.dataset.hint);
      copied = marks[area.name].copied;
      const count = sentences < least ? `${sentences} of ${least} sentences` : `${sentences} sentences`;
      hint.textContent = count + (copied.length ? ". Put the marked text in your own words." : "");
      hint.className = copied.length ? "problem" : "quiet";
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
        ? "Your summaries were not stored, because this link no longer works. Please contact the researcher."
        : "Your summaries did not reach us. They are still here: check your connection and submit again.";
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
  const kept = await deliverLeftovers(sent.dataset.sent, ["summary1", "summary2"]).catch(() => []);
  if (kept.length) location.reload();
}

start();
showLeftovers();
document.addEventListener("htmx:afterSettle", start);
