// Pointing to the evidence for a mark. All of a screen's summaries share the one source.
import { gettext } from "./translate.js";
import { Words, slice } from "./words.js";
import { element } from "./versions.js";

const HINT = gettext("Select the words of the source that show the error.");
let picker = null;

class Picker {
  constructor(text) {
    this.text = text;
    this.prose = document.querySelector(".source .prose");
    this.words = new Words(this.prose, text, () => this.describe());
    this.hint = element("p", { role: "status", dir: "auto" });
    const button = (label, key, onclick) =>
      element("button", { type: "button", onclick }, `${label} `, element("kbd", { className: "keys" }, key));
    const buttons = [
      button(gettext("Use as evidence"), "Enter", () => this.use()),
      button(gettext("Cancel"), "Esc", () => this.end()),
    ];
    const row = element("div", { className: "row" }, ...buttons);
    this.bar = element("div", { className: "notice stack tight evidence-bar" }, this.hint, row);
    this.prose.after(this.bar);
    // While the rater chooses, no key may answer a question or send the form.
    addEventListener("keydown", (event) => this.words.enabled && this.key(event), { capture: true });
  }

  begin(current, onEnd) {
    this.onEnd = onEnd;
    this.setActive(true);
    this.words.deselect();
    this.words.paint("marked", current ? [current] : []);
    this.prose.closest(".source").scrollIntoView({ block: "nearest" });
    this.prose.focus({ preventScroll: true });
  }

  setActive(active) {
    this.words.enabled = active;
    this.bar.hidden = !active;
    const attributes = { tabindex: "0", role: "application", "aria-label": gettext("Words of the source") };
    for (const [name, value] of Object.entries(attributes)) {
      if (active) this.prose.setAttribute(name, value);
      else this.prose.removeAttribute(name);
    }
  }

  describe() {
    const { range } = this.words;
    this.hint.textContent = range ? gettext("“%(words)s”", { words: slice(this.text, range) }) : HINT;
  }

  key(event) {
    if (!this.prose.closest(".source").contains(event.target)) return;
    event.stopPropagation();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape") this.end();
    else if (event.key === "Enter" && !event.target.matches("button")) this.use();
    else if (!this.words.move(event)) return;
    event.preventDefault();
  }

  use() {
    if (this.words.range) this.end(this.words.range);
  }

  end(range = null) {
    this.words.deselect();
    this.words.paint("marked", []);
    this.setActive(false);
    this.onEnd(range);
  }
}

// `onEnd` gets the offsets of the chosen words, or null if the rater cancels.
export function pickEvidence(source, current, onEnd) {
  picker ??= new Picker(source);
  picker.begin(current, onEnd);
}
