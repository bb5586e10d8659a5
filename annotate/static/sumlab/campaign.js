// A campaign's form: until the researcher edits the instructions, they follow the task that the form describes.

const FOLLOWED = ["source", "kind", "summaries_per_article", "least", "most", "unit"];
const USUAL_LEAST = { sentences: "3", words: "30" };
const holder = document.querySelector("[data-usual-instructions]");
const area = holder.querySelector("textarea");
let usual = holder.dataset.usualInstructions;
let latest = 0;

async function follow() {
  const query = new URLSearchParams(FOLLOWED.map((name) => [name, area.form.elements[name].value]));
  const turn = ++latest;
  const response = await fetch(`?usual_instructions&${query}`);
  const text = await response.text();
  if (turn !== latest || !response.ok || response.redirected) return;
  if (area.value === usual) area.value = text;
  usual = text;
}

area.form.addEventListener("input", ({ target }) => {
  const { least } = area.form.elements;
  // Three sentences are a sensible least length, and three words are not.
  if (target.name === "unit" && Object.values(USUAL_LEAST).includes(least.value)) {
    least.value = USUAL_LEAST[target.value];
  }
  if (FOLLOWED.includes(target.name)) follow().catch(() => {});
});
