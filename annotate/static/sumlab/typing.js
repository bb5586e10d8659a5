// The record of how a text was entered, and the refusal of pasted text where a campaign forbids it.
// formats/typing_notes.py describes the note that the record is sent as.

const IDLE_SECONDS = 30;
const SECONDS_A_POINT = 10;
// A change of this many characters at once gets a point just before it, so that it shows as a jump.
const JUMP = 20;
const MAX_POINTS = 60;

// What the writer last cut or copied from one of their own boxes. They may always move that about.
let ownText = null;

const squeezed = (text) => text.replace(/\s+/g, " ").trim();

function read(note) {
  const [counts, points = ""] = note.split(";");
  const [typed = 0, pasted = 0, seconds = 0, refused = 0] = counts.split(",").map(Number);
  const growth = points.split(" ").filter(Boolean).map((point) => point.split(":").map(Number));
  return { typed, pasted, seconds, refused, growth };
}

function write({ typed, pasted, seconds, refused, growth }) {
  return `${[typed, pasted, seconds, refused]};${growth.map((point) => point.join(":")).join(" ")}`;
}

// When there are too many points, those that change the line least go first.
function thin(growth) {
  const bend = (place) => {
    const [[x0, y0], [x1, y1], [x2, y2]] = growth.slice(place - 1, place + 2);
    return Math.abs((x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0));
  };
  while (growth.length > MAX_POINTS) {
    const bends = growth.slice(1, -1).map((_, place) => bend(place + 1));
    growth.splice(1 + bends.indexOf(Math.min(...bends)), 1);
  }
}

function grow({ growth, seconds }, before, after) {
  if (Math.abs(after - before) >= JUMP) growth.push([seconds, before], [seconds, after]);
  else if (seconds >= (growth.at(-1)?.[0] ?? 0) + SECONDS_A_POINT) growth.push([seconds, after]);
  thin(growth);
}

// Keeps the record of `area` in the field `note`. Returns a function to call after a script has filled the box.
export function recordTyping(area, note, { recordGrowth, forbidPasting, article, onRefusal }) {
  let length = area.value.length;
  let last = 0;
  let isOwnPaste = false;

  for (const taking of ["cut", "copy", "dragstart"]) {
    area.addEventListener(taking, () => (ownText = squeezed(area.value.slice(area.selectionStart, area.selectionEnd))));
  }

  function arrive(event, text) {
    isOwnPaste = squeezed(text) === ownText;
    if (!forbidPasting || isOwnPaste || !text.trim()) return;
    event.preventDefault();
    onRefusal();
    // Someone who wants to quote the article has done nothing suspect.
    if (squeezed(article).includes(squeezed(text))) return;
    const record = read(note.value);
    note.value = write({ ...record, refused: Math.max(record.refused, text.length) });
    // No text has changed, so nothing else would save the note before a reload.
    note.dispatchEvent(new Event("noted", { bubbles: true }));
  }
  area.addEventListener("paste", (event) => arrive(event, event.clipboardData.getData("text/plain")));
  area.addEventListener("drop", (event) => arrive(event, event.dataTransfer.getData("text/plain")));

  area.addEventListener("input", (event) => {
    const record = read(note.value);
    const added = Math.max(0, area.value.length - length);
    const isPaste = /^insertFrom(Paste|Drop)/.test(event.inputType);
    if (isPaste && !isOwnPaste) record.pasted += event.data?.length ?? added;
    else record.typed += added;
    const now = Math.floor(Date.now() / 1000);
    record.seconds += last ? Math.min(Math.max(0, now - last), IDLE_SECONDS) : 0;
    if (recordGrowth) grow(record, length, area.value.length);
    [length, last] = [area.value.length, now];
    note.value = write(record);
  });

  return () => (length = area.value.length);
}
