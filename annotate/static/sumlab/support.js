// Sentence by sentence: the buttons of all of a summary's sentences make one field, such as "yes no ?".

function connect(root) {
  const field = root.querySelector(".unscripted input");
  const sentences = [...root.querySelectorAll(".sentence")];
  const buttons = (sentence) => [...sentence.querySelectorAll("input")];

  function show() {
    const verdicts = field.value.split(" ");
    sentences.forEach((sentence, index) => {
      for (const button of buttons(sentence)) button.checked = button.value === verdicts[index];
    });
  }

  // This runs before the event reaches the form, which then saves the draft.
  root.addEventListener("input", () => {
    field.value = sentences.map((sentence) => sentence.querySelector(":checked")?.value ?? "?").join(" ");
  });
  field.form.addEventListener("filled", show);
  for (const button of sentences.flatMap(buttons)) button.required = true;
  show();
}

document.querySelectorAll("[data-support]").forEach(connect);
