// The rubric editor: a criterion shows only the fields of the kind that is chosen for it.

for (const criterion of document.querySelectorAll(".criterion")) {
  const kind = criterion.querySelector("[name$=-kind]");
  const showFields = () => {
    for (const group of criterion.querySelectorAll("[data-kinds]")) {
      group.hidden = !group.dataset.kinds.split(",").includes(kind.value) && !group.querySelector(".errorlist");
    }
  };
  kind.addEventListener("change", showFields);
  addEventListener("pageshow", showFields);
  showFields();

  // A spare criterion can be folded out of sight, but not once something has been typed in it.
  criterion.addEventListener("input", () => criterion.classList.remove("spare"));
}
