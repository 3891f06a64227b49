// Filters the scoreboard. A link can preset a filter: scoreboard.html?verdict=refuted
document.addEventListener("DOMContentLoaded", () => {
  const board = document.getElementById("claims");
  if (!board?.querySelector("form")) return;
  const form = board.querySelector("form");
  const rows = [...board.querySelectorAll("tbody tr")];

  function filter() {
    const { paper, verdict, words } = Object.fromEntries(new FormData(form));
    const wanted = words.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = row.textContent.toLowerCase();
      row.hidden = !(
        (!paper || row.dataset.paper === paper) &&
        (!verdict || row.dataset.verdict === verdict) &&
        wanted.every((word) => text.includes(word))
      );
    }
    const shown = rows.filter((row) => !row.hidden).length;
    board.querySelector("[role=status]").textContent = `${shown} of ${rows.length} claims`;
  }

  for (const [name, value] of new URLSearchParams(location.search)) {
    const control = form.elements.namedItem(name);
    if (control) control.value = value;
  }
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  filter();
});
