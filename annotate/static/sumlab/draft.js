// Autosave for a participant's form. A draft goes to the server under a rising revision number, and
// stays in localStorage until the server has it. The status line never says more than is true.

const DELAY = 500;
const RETRY = 3000;

export function autosave(form, onReply = () => {}) {
  const status = form.querySelector("[data-status]");
  const key = `sumlab:${form.dataset.draft}:${form.elements.number.value}`;
  let revision = Number(form.dataset.revision);
  let sent = true; // Whether this revision has left, so that the next edit needs a new one.
  let state = "saved";
  let timer = null;
  let mirrored = false;

  const fields = () => Object.fromEntries(new FormData(form));

  function show(next) {
    state = next;
    status.textContent = {
      saved: "Saved",
      saving: "Saving…",
      failed: `Not saved: no connection. ${mirrored ? "Your work is kept in this browser, and we" : "We"} keep trying.`,
      stale: "Not saved: there is a newer version from another window. Reload to see it.",
    }[state];
    status.className = ["failed", "stale"].includes(state) ? "problem" : "quiet";
  }

  function storage(use) {
    try {
      return use(localStorage) ?? true;
    } catch {
      return false; // Storage is blocked or full; the server's copy is then the only one.
    }
  }

  function schedule(wait) {
    timer ??= setTimeout(save, wait);
  }

  async function save() {
    timer = null;
    if (!form.isConnected) return;
    const mine = revision;
    const edited = state !== "saved";
    sent = true;
    try {
      const body = new URLSearchParams({ ...fields(), revision: edited ? mine : 0 });
      const response = await fetch(form.dataset.draft, { method: "POST", body, signal: AbortSignal.timeout(10000) });
      if (!response.ok) throw new Error(response.statusText);
      const reply = await response.json();
      if (mine !== revision) return;
      onReply(reply);
      if (!edited || form.dataset.submitting) return;
      storage((kept) => kept.removeItem(key));
      show(reply.saved ? "saved" : "stale");
    } catch {
      if (!edited || form.dataset.submitting) return;
      show("failed");
      schedule(RETRY);
    }
  }

  function changed() {
    delete form.dataset.submitting;
    if (state === "stale") return;
    if (sent) revision += 1;
    sent = false;
    mirrored = storage((kept) => kept.setItem(key, JSON.stringify({ revision, fields: fields() })));
    show(state === "failed" ? "failed" : "saving");
    schedule(DELAY);
  }

  const kept = storage((all) => JSON.parse(all.getItem(key)));
  if (kept.revision > revision) {
    for (const [name, value] of Object.entries(kept.fields)) {
      if (form.elements[name]) form.elements[name].value = value;
    }
    revision = kept.revision - 1;
    changed();
  }
  form.addEventListener("input", changed);
  form.addEventListener("submit", () => (form.dataset.submitting = "yes"));
  return () => schedule(0);
}
