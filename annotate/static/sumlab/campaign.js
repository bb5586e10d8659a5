// A campaign's form: until the researcher edits the instructions, they follow the task that the form describes.

const FOLLOWED = ["source", "kind", "summaries_per_article", "least", "most", "unit"];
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
  if (FOLLOWED.includes(target.name)) follow().catch(() => {});
});
