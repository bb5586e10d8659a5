// Selecting whole words of a text by mouse, touch or keyboard. Offsets count Unicode code points, as the server's
// do, and not the UTF-16 units of a JavaScript string.

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const codePoints = (text) => [...text].length;

export const slice = (text, { start, end }) => [...text].slice(start, end).join("");
export const overlap = (one, other) => one.start < other.end && other.start < one.end;

// Put each word, emoji and punctuation mark into a span. The page shows `text` with other white space, since
// HTML changes line breaks and a long source gets paragraphs, so each word's offsets are looked up in `text`.
function wrapWords(element, text) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  const words = [];
  let units = 0;
  let points = 0;
  for (const node of nodes) {
    const pieces = document.createDocumentFragment();
    for (const { segment } of segmenter.segment(node.data)) {
      const span = document.createElement("span");
      span.textContent = segment;
      pieces.append(span);
      const word = segment.trim();
      if (!word) continue;
      const found = text.indexOf(word, units);
      const start = points + codePoints(text.slice(units, found));
      units = found + word.length;
      points = start + codePoints(word);
      words.push({ span, start, end: points });
    }
    node.replaceWith(pieces);
  }
  return words;
}

export class Words {
  // `onSelect` is called whenever the rater moves the cursor or changes the selection.
  constructor(element, text, onSelect) {
    Object.assign(this, { element, onSelect, words: wrapWords(element, text), enabled: true });
    this.places = new Map(this.words.map((word, place) => [word.span, place]));
    // The selection runs from the word `anchor` to the word `cursor`. With no anchor there is only a cursor.
    this.anchor = this.cursor = null;
    element.addEventListener("click", (event) => this.enabled && this.tap(event));
    document.addEventListener("selectionchange", () => this.enabled && this.followBrowser());
  }

  // The offsets of the selected words, or else of the word at the cursor.
  get range() {
    if (this.cursor === null) return null;
    const ends = [this.anchor ?? this.cursor, this.cursor];
    return { start: this.words[Math.min(...ends)].start, end: this.words[Math.max(...ends)].end };
  }

  get hasSelection() {
    return this.anchor !== null;
  }

  select(anchor, cursor) {
    Object.assign(this, { anchor, cursor });
    this.paint("selected", this.hasSelection ? [this.range] : []);
    this.paint("cursor", cursor === null ? [] : [this.words[cursor]]);
    this.onSelect();
  }

  // Keep the cursor only for the keyboard, which goes on from there.
  deselect(keepCursor = false) {
    if (this.element.contains(getSelection().anchorNode)) getSelection().removeAllRanges();
    this.select(null, keepCursor ? this.cursor : null);
  }

  // Give a class to the words in these ranges, and to the spaces between them.
  paint(name, ranges) {
    for (const span of this.element.querySelectorAll(`.${name}`)) span.classList.remove(name);
    for (const range of ranges) {
      const inside = this.words.filter((word) => overlap(word, range));
      for (const { span } of inside) {
        span.classList.add(name);
        const next = span.nextElementSibling;
        if (span !== inside.at(-1).span && next && !this.places.has(next)) next.classList.add(name);
      }
    }
  }

  // One tap selects a word, and a second selects as far as another word.
  tap({ target, shiftKey, pointerType }) {
    const place = this.places.get(target);
    if (place === undefined || !getSelection().isCollapsed) return;
    const hasOneWord = this.hasSelection && this.anchor === this.cursor;
    if (hasOneWord && place === this.cursor) this.deselect();
    else this.select(hasOneWord || (shiftKey && this.hasSelection) ? this.anchor : place, place);
    // The buttons that now come into view must not cover the word. A mouse may be in a double click.
    if (pointerType === "touch") target.scrollIntoView({ block: "nearest" });
  }

  // Dragging, a double click and a long press make the browser's own selection, which grows to whole words here.
  followBrowser() {
    const selection = getSelection();
    if (selection.isCollapsed || !this.element.contains(selection.anchorNode)) return;
    const range = selection.getRangeAt(0);
    const isInside = ({ span }) =>
      range.intersectsNode(span) &&
      !(range.startContainer === span.firstChild && range.startOffset === span.firstChild.length) &&
      !(span.contains(range.endContainer) && range.endOffset === 0);
    const first = this.words.findIndex(isInside);
    if (first >= 0) this.select(first, this.words.findLastIndex(isInside));
  }

  // Returns whether the key was one that moves the cursor.
  move({ key, shiftKey }) {
    const forward = getComputedStyle(this.element).direction === "rtl" ? -1 : 1;
    const last = this.words.length - 1;
    const targets = {
      ArrowRight: () => this.cursor + forward,
      ArrowLeft: () => this.cursor - forward,
      ArrowDown: () => this.onOtherLine(1),
      ArrowUp: () => this.onOtherLine(-1),
      Home: () => 0,
      End: () => last,
    };
    if (!Object.hasOwn(targets, key) || last < 0) return false;
    const isFirstStep = this.cursor === null && key !== "End";
    const place = isFirstStep ? 0 : Math.max(0, Math.min(last, targets[key]()));
    if (!getSelection().isCollapsed) getSelection().removeAllRanges();
    this.select(shiftKey ? (this.anchor ?? this.cursor ?? place) : null, place);
    this.element.focus({ preventScroll: true });
    this.words[place].span.scrollIntoView({ block: "nearest" });
    return true;
  }

  // The nearest word on the line below (1) or above (-1).
  onOtherLine(direction) {
    const box = (place) => this.words[place].span.getClientRects()[0];
    const from = box(this.cursor);
    const onSameLine = (one, other) => Math.abs(one.bottom - other.bottom) < from.height / 2;
    const distance = (place) => Math.abs(box(place).left - from.left);
    let best = null;
    for (let place = this.cursor; this.words[place]; place += direction) {
      if (onSameLine(box(place), from)) continue;
      if (best !== null && !onSameLine(box(place), box(best))) break;
      if (best === null || distance(place) < distance(best)) best = place;
    }
    return best ?? this.cursor;
  }
}
