// Saves that the server has not confirmed, held in localStorage. Each loading of a page has an entry of its
// own, so that no tab can overwrite another's.

const PREFIX = "sumlab:";
const LAST_WINDOW = "sumlab-window";
const KEEP_DAYS = 30;

// Storage can be blocked or full. The server's copy is then the only one, and the status line says so.
function attempt(use, otherwise) {
  try {
    return use();
  } catch {
    return otherwise;
  }
}

const keyOf = (address, save) => `${PREFIX}${address}:${save.window}`;
const read = (key) => attempt(() => JSON.parse(localStorage.getItem(key)), null);

// Returns whether the save is now in this browser's storage.
export function remember(address, save) {
  attempt(() => sessionStorage.setItem(LAST_WINDOW, save.window));
  return attempt(() => {
    localStorage.setItem(keyOf(address, save), JSON.stringify({ ...save, at: Date.now() }));
    return true;
  }, false);
}

// Remove a confirmed save, unless its window has stored a newer one since.
export function forget(address, save) {
  const key = keyOf(address, save);
  if ((read(key)?.sequence ?? 0) <= save.sequence) attempt(() => localStorage.removeItem(key));
}

// Release 0.1 kept one entry for each answer, with every field and no record of what it was typed over.
function fromFirstRelease(number, entry, names) {
  const edits = {};
  for (const name of names) {
    if (entry.fields[name]) edits[name] = { text: entry.fields[name], from: "", base: 0 };
  }
  return { window: number, number, sequence: entry.revision, edits, discards: [], notes: {}, at: 0 };
}

// What earlier pages left unsent for this task: this tab's own first, then the others, the oldest first.
export function recall(address, names) {
  const saves = [];
  for (const key of attempt(() => Object.keys(localStorage), [])) {
    const entry = key.startsWith(PREFIX) && read(key);
    if (!entry) continue;
    if (Date.now() - entry.at > KEEP_DAYS * 24 * 3600 * 1000) {
      localStorage.removeItem(key);
    } else if (key.startsWith(`${PREFIX}${address}:`)) {
      saves.push(entry.edits ? entry : fromFirstRelease(key.split(":").at(-1), entry, names));
    }
  }
  const ours = attempt(() => sessionStorage.getItem(LAST_WINDOW));
  const leadsToOurs = new Set([ours, ...(saves.find((save) => save.window === ours)?.follows ?? [])]);
  const rank = (save) => (leadsToOurs.has(save.window) ? 0 : 1);
  return saves.sort((a, b) => rank(a) - rank(b) || a.at - b.at);
}
