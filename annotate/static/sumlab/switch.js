// Changing the language loads the page again. A form that has a draft restores itself. This carries over what has
// been entered in the others: a practice screen, a correction, or the questions before consent.

const KEY = "sumlab-switch";
const form = document.querySelector("main form:not([data-draft])");
const controls = [...(form?.querySelectorAll("textarea, input:not([type=hidden], [type=file])") ?? [])];
const isTicked = (control) => ["radio", "checkbox"].includes(control.type);
// The same address may show another form by then. And a practice's texts may be translated, which would move marks.
const marked = [...document.querySelectorAll("[data-marker]")].map(({ dataset }) => JSON.parse(dataset.marker).text);
const identity = JSON.stringify([location.pathname, controls.map(({ name }) => name), marked]);

function keep() {
  const values = controls.map((control) => (isTicked(control) ? control.checked : control.value));
  sessionStorage.setItem(KEY, JSON.stringify({ identity, values }));
}

function restore() {
  const kept = JSON.parse(sessionStorage.getItem(KEY));
  sessionStorage.removeItem(KEY);
  if (kept?.identity !== identity) return;
  controls.forEach((control, place) => (control[isTicked(control) ? "checked" : "value"] = kept.values[place]));
  for (const box of form.querySelectorAll("details textarea")) box.closest("details").open ||= Boolean(box.value);
}

if (controls.length) {
  try {
    restore();
    for (const link of document.querySelectorAll(".languages a")) link.addEventListener("click", keep);
  } catch {
    // The browser blocks storage, so the form starts afresh.
  }
}
