// Autosave for a participant's form. Each save names the revision that its text was typed over, so the server
// can tell when two windows disagree; it then keeps both texts, and the person chooses. A save stays in this
// browser until the server has confirmed it. The status line says "Saved" only after that.
import { gettext } from "./translate.js";
import { forget, recall, remember } from "./unsent.js";
import { showVersions } from "./versions.js";

const DELAY = 500;
const RETRY = 3000;
const TIMEOUT = 10000;

function randomName() {
  return [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");
}

// An answer from the server that trying again cannot change.
class Refusal extends Error {}

// `shown` has the text of every field, from which the server works out a writer's live marks.
async function post(address, save, shown = {}) {
  const body = new URLSearchParams({ ...shown, ...save.notes });
  const bases = {};
  for (const [name, edit] of Object.entries(save.edits)) {
    body.set(name, edit.text);
    bases[name] = edit.base;
  }
  for (const name of ["number", "window", "sequence"]) body.set(name, save[name]);
  body.set("discards", JSON.stringify(save.discards));
  body.set("bases", JSON.stringify(bases));
  const response = await fetch(address, { method: "POST", body, signal: AbortSignal.timeout(TIMEOUT) });
  if ([403, 404].includes(response.status)) throw new Refusal(gettext("This link no longer works."));
  if (response.status === 422) throw new Refusal((await response.json()).problem);
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

// For a page without a form: hand over what this browser still holds for the task. Returns the texts that the
// server then keeps beside the answer.
export async function deliverLeftovers(address, names) {
  let kept = [];
  for (const save of recall(address, names)) {
    ({ kept } = await post(address, save));
    forget(address, save);
  }
  return kept;
}

class Autosave {
  constructor(form, { onReply, onFill }) {
    Object.assign(this, { form, onReply, onFill, address: form.dataset.draft });
    // The server's draft as it was last seen: its `revision`, its `fields`, and the texts `kept` beside it.
    this.server = JSON.parse(form.dataset.state);
    this.names = this.server.names;
    this.notes = this.server.notes;
    const number = this.control("number").value;
    // This window's save. An edit has its `text`, the text it started `from`, and that text's revision, `base`.
    this.own = { window: randomName(), number, sequence: 0, edits: {}, discards: [], notes: {}, follows: [] };
    this.confirmed = 0;
    // Saves that earlier pages, or other tabs, could not deliver. They are sent first, in their own name.
    this.inherited = recall(this.address, this.names);
    // For each field that has no edit, the text that it shows and that text's revision.
    this.shown = {};
    for (const name of this.names) this.shown[name] = { from: this.stored(name), base: this.server.revision };

    this.showInherited();
    this.noteEdits();
    form.addEventListener("input", () => this.noteEdits());
    form.addEventListener("noted", () => this.queue());
    form.addEventListener("submit", () => (this.submitting = true));
    document.addEventListener("visibilitychange", () => document.hidden || this.schedule(0));
    addEventListener("beforeunload", (event) => {
      if (form.isConnected && this.unconfirmed && !this.mirrored && !this.submitting) event.preventDefault();
    });
    if (this.inherited.length) this.schedule(0);
    this.draw();
  }

  control(name) {
    return this.form.elements.namedItem(name);
  }

  stored(name) {
    return this.server.fields[name] ?? "";
  }

  fill(name, text) {
    if (this.control(name).value === text) return;
    this.control(name).value = text;
    this.onFill();
  }

  get unconfirmed() {
    return this.own.sequence > this.confirmed;
  }

  // Put an unsent text back in its box if it was typed over what the box shows. Otherwise offer it as a version.
  showInherited() {
    for (const save of this.inherited.filter((each) => each.number === this.own.number)) {
      const showNotes = () => Object.entries(save.notes).forEach(([note, value]) => this.fill(note, value));
      if (!Object.keys(save.edits).length) showNotes();
      for (const [name, edit] of Object.entries(save.edits)) {
        if (this.control(name)?.value !== edit.from) continue;
        this.fill(name, edit.text);
        this.shown[name] = { from: edit.text, base: edit.base };
        this.own.follows.push(save.window);
        showNotes();
      }
    }
  }

  noteEdits() {
    let changed = false;
    for (const name of this.names) {
      const edit = this.own.edits[name] ?? { ...this.shown[name], text: this.shown[name].from };
      if (edit.text === this.control(name).value) continue;
      this.own.edits[name] = { ...edit, text: this.control(name).value };
      changed = true;
    }
    if (changed) this.queue();
  }

  queue() {
    this.submitting = false;
    this.own.sequence += 1;
    for (const name of this.notes) this.own.notes[name] = this.control(name).value;
    this.mirrored = remember(this.address, this.own);
    this.schedule(DELAY);
    this.draw();
  }

  schedule(wait) {
    this.timer ??= setTimeout(() => this.deliver(), wait);
  }

  // Send the next save, one request at a time. With nothing to save, this fetches what other windows have saved.
  async deliver() {
    this.timer = null;
    if (!this.form.isConnected || this.submitting) return;
    if (this.busy) return this.schedule(DELAY);
    const save = this.inherited[0] ?? structuredClone(this.own);
    const isOwn = save.window === this.own.window;
    this.busy = true;
    try {
      const reply = await this.send(save, isOwn);
      this.failure = null;
      forget(this.address, save);
      this.receive(save, isOwn, reply);
      if (!isOwn) this.schedule(0);
    } catch (error) {
      this.failure = error;
      if (!(error instanceof Refusal)) {
        if (this.unconfirmed || !isOwn) this.schedule(RETRY);
      } else if (!isOwn) {
        this.inherited.shift();
        this.schedule(0);
      }
    }
    this.busy = false;
    this.draw();
  }

  send(save, isOwn) {
    if (!isOwn) return post(this.address, save);
    const shown = Object.fromEntries(this.names.map((name) => [name, this.control(name).value]));
    return post(this.address, this.unconfirmed ? save : { ...save, edits: {}, notes: {}, discards: [] }, shown);
  }

  receive(save, isOwn, reply) {
    this.server = reply;
    if (isOwn) {
      this.confirmed = save.sequence;
      this.alreadySent = reply.already_sent;
      if (!this.unconfirmed) this.onReply(reply);
    } else {
      this.inherited.shift();
    }
    if (this.alreadySent) return;
    if (isOwn) this.settleEdits(save);
    for (const waiting of [...this.inherited, this.own]) this.rebase(waiting);
    if (isOwn) this.own.discards.splice(0, save.discards.length);
    if (this.inherited.length) return;

    for (const name of this.names.filter((each) => !this.own.edits[each])) {
      this.fill(name, this.stored(name));
      this.shown[name] = { from: this.stored(name), base: this.server.revision };
    }
    // A conflict can end without a choice here, when the other window takes its text back.
    const freed = Object.values(this.own.edits).some((edit) => edit.base === this.server.revision);
    if (freed && !this.unconfirmed) this.queue();
    else if (this.unconfirmed) this.mirrored = remember(this.address, this.own);
  }

  // Drop each edit whose text the server now has. If more was typed meanwhile, the edit continues from that text.
  settleEdits(save) {
    for (const [name, sent] of Object.entries(save.edits)) {
      if (sent.text !== this.stored(name)) continue;
      if (this.own.edits[name].text === sent.text) delete this.own.edits[name];
      else this.own.edits[name].from = sent.text;
    }
  }

  // An edit may replace the draft's text if it started from that text, or if the person has discarded it.
  rebase(save) {
    for (const [name, edit] of Object.entries(save.edits)) {
      const text = this.stored(name);
      if (text === edit.from || !text.trim() || this.isDiscarded(save, name, text)) {
        Object.assign(edit, { from: text, base: this.server.revision });
      }
    }
  }

  isDiscarded(save, name, text) {
    return save.discards.some(([field, discarded]) => field === name && discarded === text);
  }

  // The texts that other windows have for a field, and that this one neither shows nor started from.
  versions(name) {
    if (this.alreadySent) return [];
    const kept = this.server.kept.filter((each) => each.name === name && each.window !== this.own.window);
    const texts = kept.map((each) => each.text);
    const edit = this.own.edits[name];
    if (edit && edit.from !== this.stored(name) && (this.failure || !this.inherited.length)) {
      texts.push(this.stored(name));
    }
    if (this.failure) texts.push(...this.inherited.map((save) => save.edits[name]?.text ?? ""));
    const known = [this.control(name).value, (edit ?? this.shown[name]).from];
    const isOther = (text) => text.trim() && !known.includes(text) && !this.isDiscarded(this.own, name, text);
    return [...new Set(texts)].filter(isOther);
  }

  choose(name, text, choice) {
    const mine = this.control(name).value;
    if (choice !== "use") this.own.discards.push([name, text]);
    if (choice !== "discard") {
      this.own.discards.push([name, mine]);
      this.fill(name, choice === "use" ? text : `${mine}\n${text}`.trim());
    }
    this.own.edits[name] = { ...(this.own.edits[name] ?? this.shown[name]), text: this.control(name).value };
    this.rebase(this.own);
    this.queue();
    this.form.querySelector(`[name="${name}"]:is(textarea, :checked)`)?.focus();
  }

  draw() {
    let conflicts = 0;
    const bases = {};
    for (const name of this.names) {
      const texts = this.versions(name);
      conflicts += texts.length;
      showVersions(this.form, name, texts, (text, choice) => this.choose(name, text, choice));
      bases[name] = (this.own.edits[name] ?? this.shown[name]).base;
    }
    // A submitted form is a save too, and is checked against the draft in the same way.
    this.control("window").value = this.own.window;
    this.control("sequence").value = this.own.sequence;
    this.control("bases").value = JSON.stringify(bases);
    if (this.submitting) return;
    const [text, isProblem] = this.status(conflicts);
    const line = this.form.querySelector("[data-status]");
    if (line.textContent !== text) line.textContent = text;
    line.className = isProblem ? "problem" : "quiet";
  }

  status(conflicts) {
    const waiting = this.unconfirmed || this.inherited.length > 0;
    if (this.failure instanceof Refusal) return [`${gettext("Not saved.")} ${this.failure.message}`, true];
    if (this.failure && waiting) {
      if (this.unconfirmed && !this.mirrored) return [gettext("Not saved: no connection. We keep trying."), true];
      return [gettext("Not saved: no connection. Your work is kept in this browser, and we keep trying."), true];
    }
    if (this.alreadySent) {
      return [gettext("This task has been sent from another window. What is here was not sent."), true];
    }
    if (waiting) return [gettext("Saving…"), false];
    if (conflicts) return [gettext("Another window has a different version. Choose which to keep."), true];
    return [this.server.revision ? gettext("Saved") : "", false];
  }
}

// `onReply` gets the server's reply to the latest text, and `onFill` is called when a field is filled in from
// elsewhere. Returns a function that asks the server again, also after a submit that failed.
export function autosave(form, onReply = () => {}, onFill = () => {}) {
  const saver = new Autosave(form, { onReply, onFill });
  return () => {
    saver.submitting = false;
    saver.schedule(0);
  };
}
