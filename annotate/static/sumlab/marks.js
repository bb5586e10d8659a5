// Marked errors: the rater selects words and picks a category. The marks live in the question's textarea, a line
// each, as annotate/designs/kinds/mark_notation.py reads them, so drafts treat them as any other text.
import { pickEvidence } from "./evidence.js";
import { gettext } from "./translate.js";
import { element } from "./versions.js";
import { Words, overlap, slice } from "./words.js";

const NO_ERRORS = "none";
const LINE = /^([^:]+): \[(\d+)-(\d+)\](?: => \[(\d+)-(\d+)\])?$/;
const HINT = gettext("Drag over the wrong words, or tap the first and the last. Then choose a category.");

function readMarks(text) {
  const matches = text.split("\n").map((line) => LINE.exec(line.trim()));
  return matches.filter(Boolean).map(([, category, start, end, from, to]) => ({
    category,
    start: Number(start),
    end: Number(end),
    evidence: from ? { start: Number(from), end: Number(to) } : null,
  }));
}

function writeMark({ category, start, end, evidence }) {
  return `${category}: [${start}-${end}]${evidence ? ` => [${evidence.start}-${evidence.end}]` : ""}`;
}

const isSame = (one, other) => ["start", "end", "category"].every((name) => one[name] === other[name]);

class Marker {
  constructor(root) {
    // The `text`, the `categories` and their `labels`, and the `source` if evidence may be given.
    Object.assign(this, JSON.parse(root.dataset.marker), { root });
    this.field = root.querySelector("textarea");
    this.prose = root.querySelector(".prose");
    this.none = root.querySelector("[data-none]");
    this.hint = root.querySelector("[data-hint]");
    this.list = root.querySelector("[data-marks]");
    this.words = new Words(this.prose, this.text, () => this.describeSelection());

    root.querySelectorAll("[data-category]").forEach((button, place) => {
      button.addEventListener("click", (event) => this.add(this.categories[place], !event.detail));
    });
    this.none.addEventListener("change", () => this.setNoErrors(this.none.checked));
    root.closest(".question").addEventListener("question-key", (offer) => {
      if (this.key(offer.detail)) offer.preventDefault();
    });
    this.field.form.addEventListener("filled", () => this.load());
    this.field.describeVersion = (text) => this.inWords(text);
    this.load();
  }

  // "Keep both" joins two windows' answers, which may repeat a mark, or add "none" to marks.
  load() {
    this.marks = [];
    for (const mark of readMarks(this.field.value)) {
      const earlier = this.marks.find((other) => isSame(mark, other));
      if (earlier) earlier.evidence ??= mark.evidence;
      else this.marks.push(mark);
    }
    if (this.marks.length && this.field.value.split("\n").includes(NO_ERRORS)) queueMicrotask(() => this.save());
    this.draw();
  }

  save(withoutMarks = "") {
    this.marks.sort((one, other) => one.start - other.start || one.end - other.end);
    this.field.value = this.marks.map(writeMark).join("\n") || withoutMarks;
    this.field.dispatchEvent(new Event("input", { bubbles: true }));
    this.draw();
  }

  add(category, byKeyboard) {
    const { range } = this.words;
    if (!range) return this.say(gettext("Select the wrong words first."));
    const mark = { ...range, category, evidence: null };
    if (!this.marks.some((other) => isSame(mark, other))) this.marks.push(mark);
    this.latest = mark;
    this.words.deselect(byKeyboard);
    this.save();
    this.say(gettext("Marked “%(words)s” as %(category)s.", this.named(mark)));
    if (byKeyboard) this.prose.focus({ preventScroll: true });
  }

  remove(unwanted) {
    this.marks = this.marks.filter((mark) => mark !== unwanted);
    this.words.deselect(true);
    this.save();
    this.say(gettext("Removed the mark on “%(words)s”.", this.named(unwanted)));
    this.prose.focus({ preventScroll: true });
  }

  // Returns whether it could. A slip of the finger must not wipe out the marks.
  setNoErrors(ticked) {
    if (this.marks.length) {
      this.none.checked = false;
      this.say(gettext("Remove your marks first, if there are no errors after all."));
      return false;
    }
    this.words.deselect();
    this.save(ticked ? NO_ERRORS : "");
    return true;
  }

  addEvidence(chosen) {
    pickEvidence(this.source, chosen.evidence, (range) => {
      // Another window's draft may have replaced the marks meanwhile.
      const mark = this.marks.find((each) => isSame(each, chosen));
      if (range && mark) {
        mark.evidence = range;
        this.save();
        this.say(gettext("Evidence added."));
      }
      this.prose.focus();
    });
  }

  // The mark at the cursor. Of several, the one made last.
  get markAtCursor() {
    const here = this.marks.filter((mark) => this.words.range && overlap(mark, this.words.range));
    return here.find((mark) => this.latest && isSame(mark, this.latest)) ?? here[0];
  }

  // Returns whether the key meant something here.
  key(event) {
    const { key, target } = event;
    // In the source, the arrow keys and Space scroll.
    if (target.closest(".source")) return false;
    if (this.words.move(event)) return true;
    if (event.repeat) return false;
    const category = /^[1-9]$/.test(key) && this.categories[key - 1];
    if (category) {
      this.add(category, true);
    } else if (key === "0" || key.toLowerCase() === "n") {
      if (this.setNoErrors(true)) this.goOn();
    } else if (key.toLowerCase() === "e" && this.source) {
      const mark = this.markAtCursor ?? this.marks.find((each) => this.latest && isSame(each, this.latest));
      if (mark) this.addEvidence(mark);
      else this.say(gettext("Move to a mark first."));
    } else if (key === "Delete" || (key === "Backspace" && this.markAtCursor)) {
      if (this.markAtCursor) this.remove(this.markAtCursor);
    } else if (key === "Escape") {
      this.words.deselect();
    } else if (key === " " && !target.matches("button, summary, [data-none]")) {
      if (this.none.validationMessage) this.say(this.none.validationMessage);
      else this.goOn();
    } else {
      return false;
    }
    return true;
  }

  goOn() {
    this.words.deselect();
    this.root.dispatchEvent(new Event("question-done", { bubbles: true }));
  }

  say(text) {
    this.hint.textContent = text;
  }

  // A mark's words and its category, as the page calls it.
  named(mark) {
    const label = this.labels[this.categories.indexOf(mark.category)];
    return { words: slice(this.text, mark), category: label ?? mark.category };
  }

  selectionInWords() {
    const { range, hasSelection } = this.words;
    if (!range) return HINT;
    const words = slice(this.text, range);
    const place = hasSelection ? gettext("Selected “%(words)s”", { words }) : gettext("At “%(words)s”", { words });
    if (!this.markAtCursor) return place;
    return gettext("%(place)s, marked as %(category)s", { ...this.named(this.markAtCursor), place });
  }

  describeSelection() {
    const { hasSelection } = this.words;
    this.say(this.selectionInWords());
    // The browser refuses to send the form while this box has a message.
    let problem = "";
    if (hasSelection) problem = gettext("Choose a category for the selected words, or unselect them.");
    else if (!this.marks.length && !this.none.checked) problem = gettext("Mark each error, or choose No errors.");
    this.none.setCustomValidity(problem);
  }

  inWords(text) {
    const lines = readMarks(text).map((mark) => {
      if (!mark.evidence) return gettext("%(category)s: “%(words)s”", this.named(mark));
      const evidence = slice(this.source, mark.evidence);
      return gettext("%(category)s: “%(words)s” (evidence: “%(evidence)s”)", { ...this.named(mark), evidence });
    });
    return lines.join("\n") || gettext("No errors");
  }

  draw() {
    this.none.checked = !this.marks.length && this.field.value.trim() === NO_ERRORS;
    this.words.paint("marked", this.marks);
    this.list.replaceChildren(...this.marks.map((mark) => this.row(mark)));
    this.list.hidden = !this.marks.length;
    this.describeSelection();
  }

  row(mark) {
    const { words, category } = this.named(mark);
    const button = (label, onclick) =>
      element("button", { type: "button", className: "link", ariaLabel: `${label}: ${words}`, onclick }, label);
    const row = element("li", { className: "row" }, element("span", { className: "badge error" }, category));
    row.append(element("q", { dir: "auto" }, words));
    if (mark.evidence) {
      const quoted = element("q", { dir: "auto" }, slice(this.source, mark.evidence));
      row.append(element("span", { className: "quiet" }, gettext("Evidence:"), " ", quoted));
    }
    const actions = element("span", { className: "row end" });
    if (this.source) {
      const label = mark.evidence ? gettext("Change evidence") : gettext("Add evidence");
      actions.append(button(label, () => this.addEvidence(mark)));
    }
    actions.append(button(gettext("Remove"), () => this.remove(mark)));
    row.append(actions);
    return row;
  }
}

for (const root of document.querySelectorAll("[data-marker]")) new Marker(root);
