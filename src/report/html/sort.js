const grid = document.getElementById("grid");
const heads = [...grid.tHead.rows[0].cells];
const natural = new Intl.Collator(undefined, { numeric: true });
heads.forEach((head, column) => head.addEventListener("click", () => {
  const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  heads.forEach((other) => other.removeAttribute("aria-sort"));
  head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const order = (a, b) => ("n" in a.dataset ? a.dataset.n - b.dataset.n : natural.compare(a.textContent, b.textContent));
  const rows = [...grid.tBodies[0].rows].sort((a, b) => sign * order(a.cells[column], b.cells[column]));
  grid.tBodies[0].replaceChildren(...rows);
}));
addEventListener("keydown", (event) => { if (event.key === "Escape") location.hash = "closed"; });
