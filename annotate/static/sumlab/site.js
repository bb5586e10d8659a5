// The researcher's pages: copy buttons, sorting, single-key shortcuts, and reloading when a job ends.

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const input = target.previousElementSibling;
  input.select();
  await navigator.clipboard.writeText(input.value);
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 1500);
});

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-sort]")) return;
  const [heading, body] = [target.closest("th"), target.closest("table").tBodies[0]];
  const sign = heading.ariaSort === "descending" ? 1 : -1;
  for (const each of heading.parentElement.cells) each.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const order = (a, b) => (heading.matches(".num") ? (parseFloat(a) || 0) - (parseFloat(b) || 0) : a.localeCompare(b));
  body.append(...[...body.rows].sort((a, b) => sign * order(text(a), text(b))));
});

document.addEventListener("click", ({ target }) => {
  if (target.dataset.tick) for (const box of document.querySelectorAll(target.dataset.tick)) box.checked = true;
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  control.focus();
  control.click();
});

// Do not reload while someone is typing, while a form shows errors, or while a form is being sent.
let busy = document.querySelector("form :is(.errorlist, [role=alert])") !== null;
for (const activity of ["input", "beforeunload"]) addEventListener(activity, () => (busy = true));
document.addEventListener("job-ended", () => {
  if (busy) document.getElementById("job-ended").hidden = false;
  else reload();
});

// The server shows a message once, so a reload that nobody asked for carries the page's messages over.
function reload() {
  const messages = [...document.querySelectorAll("[data-message]")].map((each) => [each.className, each.textContent]);
  sessionStorage.setItem("messages", JSON.stringify({ path: location.pathname, messages }));
  location.replace(location.pathname + location.search);
}

const carried = JSON.parse(sessionStorage.getItem("messages"));
sessionStorage.removeItem("messages");
for (const [className, textContent] of carried?.path === location.pathname ? carried.messages : []) {
  const message = Object.assign(document.createElement("p"), { className, textContent, role: "status" });
  message.dataset.message = "";
  document.getElementById("request-failed")?.before(message);
}
