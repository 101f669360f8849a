const grid = document.getElementById("grid");
const headings = [...grid.tHead.rows[0].cells];
// This orders "s2" before "s10".
const collator = new Intl.Collator(undefined, { numeric: true });

// A cell that holds points has their number in its data-n attribute.
function compareCells(a, b) {
  if ("n" in a.dataset) {
    return a.dataset.n - b.dataset.n;
  }
  return collator.compare(a.textContent, b.textContent);
}

// Sorts the rows in ascending order, or in descending order if they already are ascending.
function sortByColumn(column) {
  const isAscending = headings[column].getAttribute("aria-sort") !== "ascending";
  for (const heading of headings) {
    heading.removeAttribute("aria-sort");
  }
  headings[column].setAttribute("aria-sort", isAscending ? "ascending" : "descending");

  const direction = isAscending ? 1 : -1;
  const rows = [...grid.tBodies[0].rows];
  rows.sort((a, b) => direction * compareCells(a.cells[column], b.cells[column]));
  grid.tBodies[0].replaceChildren(...rows);
}

for (const [column, heading] of headings.entries()) {
  heading.addEventListener("click", () => sortByColumn(column));
}

// A panel is open while the address points at it, so pointing elsewhere closes it.
addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    location.hash = "closed";
  }
});
