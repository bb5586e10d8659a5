// Changing the language loads the page again. A form that has a draft restores itself. This carries over what has
// been entered in the others: a practice screen, a correction, or the questions before consent.

const KEY = "sumlab-switch";
const form = document.querySelector("main form:not([data-draft])");
const controls = [...(form?.querySelectorAll("textarea, input:not([type=hidden], [type=file])") ?? [])];
const isTicked = (control) => ["radio", "checkbox"].includes(control.type);
// The same address may show another form by then.
const identity = JSON.stringify([location.pathname, form?.getAttribute("action"), controls.map(({ name }) => name)]);

function keep() {
  const values = controls.map((control) => (isTicked(control) ? control.checked : control.value));
  sessionStorage.setItem(KEY, JSON.stringify({ identity, values }));
}

function restore() {
  const kept = JSON.parse(sessionStorage.getItem(KEY));
  sessionStorage.removeItem(KEY);
  if (kept?.identity !== identity) return;
  controls.forEach((control, place) => (control[isTicked(control) ? "checked" : "value"] = kept.values[place]));
}

if (controls.length) {
  try {
    restore();
    for (const link of document.querySelectorAll(".languages a")) link.addEventListener("click", keep);
  } catch {
    // The browser blocks storage, so the form starts afresh.
  }
}
