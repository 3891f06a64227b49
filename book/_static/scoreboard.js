// Filters the scoreboard, and keeps the filter in the address: scoreboard.html?verdict=refuted&verdict=corrected
document.addEventListener("DOMContentLoaded", () => {
  const board = document.getElementById("claims");
  if (!board?.querySelector("form")) return;
  const form = board.querySelector("form");
  const rows = [...board.querySelectorAll("tbody tr")];
  const choices = () => new URLSearchParams([...new FormData(form)].filter(([, value]) => value));

  function filter() {
    const chosen = choices();
    const wanted = (chosen.get("words") ?? "").toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = row.textContent.toLowerCase();
      row.hidden = !(
        Object.entries(row.dataset).every(([name, value]) => !chosen.has(name) || chosen.getAll(name).includes(value)) &&
        wanted.every((word) => text.includes(word))
      );
    }
    const shown = rows.filter((row) => !row.hidden).length;
    board.querySelector("[role=status]").textContent = `${shown} of ${rows.length} claims`;
  }

  const address = new URLSearchParams(location.search);
  for (const control of form.querySelectorAll("[name]")) {
    if (control.type === "checkbox") control.checked = address.getAll(control.name).includes(control.value);
    else control.value = address.get(control.name) ?? "";
  }
  form.addEventListener("input", () => {
    history.replaceState(null, "", `?${choices()}`);
    filter();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  filter();
  if (location.search) board.scrollIntoView({ behavior: "instant" });
});
