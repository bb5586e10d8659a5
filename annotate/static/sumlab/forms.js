// The researcher's forms: double clicks, edits that save themselves, and requests that fail.

// Ignore a double click. The server would act only once, but the browser would discard the first reply, which may
// hold a secret that is never shown again.
let lastSent = {};
document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.getAttribute("method") !== "post") return;
  const button = event.submitter ?? event.target;
  if (lastSent.button === button && Date.now() - lastSent.time < 1000) event.preventDefault();
  else lastSent = { button, time: Date.now() };
});
addEventListener("pageshow", () => (lastSent = {}));

// A browser refuses to send a form, and says nothing, if the field at fault is folded away.
document.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);

// A refused form comes back in a new page, which starts at the top, and the form may be far below.
const refusal = document.querySelector("form :is(.errorlist, .notice.error)");
if (refusal?.getBoundingClientRect().bottom > innerHeight) refusal.scrollIntoView({ block: "center" });

const csrfCookie = () => document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
const cookieAtLoad = csrfCookie();

// The server knows a repeat by its masked CSRF token. Back may fetch the page anew, so put the old token back.
const tokenFields = [...document.querySelectorAll("[name=csrfmiddlewaretoken]")];
const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
if (cameBack && history.state?.sentToken && history.state.cookie === cookieAtLoad) {
  for (const field of tokenFields) field.value = history.state.sentToken;
}
document.addEventListener("submit", ({ target }) => {
  const sentToken = target.elements.csrfmiddlewaretoken?.value;
  if (sentToken) history.replaceState({ sentToken, cookie: cookieAtLoad }, "");
});

// Signing in again, in another tab, changes the CSRF token. Send the new one, so that no reload is needed.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  const cookie = csrfCookie();
  if (detail.verb === "post" && cookie && cookie !== cookieAtLoad) detail.parameters.csrfmiddlewaretoken = cookie;
});

function causeOf({ type, detail: { xhr } }) {
  if (type === "htmx:timeout") return "The server took too long to answer.";
  if (type === "htmx:sendError") return "The server cannot be reached.";
  if (xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) return xhr.responseText;
  if (xhr.status === 404) return "This no longer exists, or you are no longer in its project.";
  return `The server answered with error ${xhr.status}.`;
}

// A failure is shown in the status area that the request would have filled, or else at the top of the page.
const pageNotice = document.getElementById("request-failed");
let failedSender = null;

function showFailure(event) {
  const { elt: sender, target, xhr } = event.detail;
  const message = document.createElement("span");
  message.className = "problem";
  message.textContent = (sender.matches("[data-autosave]") ? "Not saved. " : "") + causeOf(event);
  if (xhr.status === 401) {
    const link = document.createElement("a");
    Object.assign(link, { href: "/sign-in/", target: "_blank", textContent: "Sign in in a new tab" });
    message.append(" ", link, ", and then try again here.");
  }
  if (target.matches("[role=status]")) {
    target.replaceChildren(message);
  } else if (pageNotice) {
    if (pageNotice.textContent !== message.textContent) pageNotice.replaceChildren(message);
    pageNotice.hidden = false;
    failedSender = sender;
  }
}
for (const failure of ["htmx:sendError", "htmx:responseError", "htmx:timeout"]) {
  document.addEventListener(failure, showFailure);
}
document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (detail.elt === failedSender && detail.xhr.status < 400) pageNotice.hidden = true;
});

// Some forms save as you type. A click that leaves the page waits for them, and leaving after a failed save asks
// for confirmation.
const unsaved = new Map(); // For each such form, "typed", "sending" or "failed".
let waitingClick = null;
const isSaving = () => [...unsaved.values()].some((state) => state !== "failed");

document.addEventListener("input", ({ target }) => {
  if (!target.form?.matches("[data-autosave]")) return;
  unsaved.set(target.form, "typed");
  target.form.querySelector("[role=status]").textContent = "Saving…";
});
document.addEventListener("htmx:beforeSend", ({ detail }) => {
  if (detail.elt.matches("[data-autosave]")) unsaved.set(detail.elt, "sending");
});
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (unsaved.get(detail.elt) !== "sending") return;
  if (detail.successful) unsaved.delete(detail.elt);
  else unsaved.set(detail.elt, "failed");
  if (isSaving()) return;
  waitingClick?.click();
  waitingClick = null;
});
document.addEventListener("click", (event) => {
  const control = event.target.closest("a[href]:not([target]), button");
  if (!control || !isSaving() || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  waitingClick = control;
});
addEventListener("beforeunload", (event) => {
  if (unsaved.size) event.preventDefault();
});
