// Shows, under a field, the texts that other windows have for it, and lets the person choose.
import { gettext } from "./translate.js";

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function describe(option) {
  const label = option.closest("label").cloneNode(true);
  for (const hint of label.querySelectorAll("kbd, .keys")) hint.remove();
  return label.textContent.trim();
}

function card(control, text, choose) {
  const button = (label, choice) => element("button", { type: "button", onclick: () => choose(choice) }, label);
  const isText = control.matches("textarea");
  const buttons = [button(gettext("Use that instead"), "use")];
  if (isText) buttons.push(button(gettext("Keep both"), "add"));
  buttons.push(button(gettext("Discard that"), "discard"));

  const option = isText ? null : control.form.querySelector(`[name="${control.name}"][value="${CSS.escape(text)}"]`);
  // A field whose text is a notation can put it into words.
  const shown = option ? describe(option) : (control.describeVersion?.(text) ?? text);
  const heading = isText
    ? gettext("Another window has other text for this:")
    : gettext("Another window has this answer:");
  const made = element(
    "div",
    { className: "notice review stack tight" },
    element("strong", {}, heading),
    element("p", { className: "prose", dir: "auto" }, shown),
    element("div", { className: "row" }, ...buttons),
    element("p", { className: "quiet" }, gettext("Both are kept until you choose. Submit sends only what is above.")),
  );
  made.dataset.version = text;
  return made;
}

// `choose` is called with one of the texts, and with "use", "add" or "discard".
export function showVersions(form, name, texts, choose) {
  const control = form.querySelector(`[name="${name}"]`);
  const place = control.closest("[data-versions]");
  const cards = [...place.querySelectorAll("[data-version]")];
  // Keep the cards that have not changed. Redrawing them would lose the focus and interrupt a click.
  for (const old of cards) {
    if (!texts.includes(old.dataset.version)) old.remove();
  }
  for (const text of texts) {
    if (cards.some((old) => old.dataset.version === text)) continue;
    place.append(card(control, text, (choice) => choose(text, choice)));
    const folded = place.closest("details");
    if (folded) folded.open = true;
  }
}
