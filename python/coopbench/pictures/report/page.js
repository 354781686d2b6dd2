"use strict";

const collator = new Intl.Collator("en", { numeric: true });

// Numbers sort by their unrounded value. Empty cells go last in both directions.
function sortBy(heading) {
  const table = heading.closest("table");
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.ariaSort = null;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  const numeric = heading.classList.contains("number");
  const entries = Array.from(table.tBodies[0].rows, (row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: (numeric ? cell.dataset.value : cell.textContent) ?? "" };
  });
  const compare = numeric ? (a, b) => a - b : collator.compare;
  entries.sort((a, b) => (a.key === "") - (b.key === "") || direction * compare(a.key, b.key));
  table.tBodies[0].replaceChildren(...entries.map((entry) => entry.row));
}

// Shows the rows that have every word.
function filterBy(input) {
  const words = input.value.toLowerCase().split(/\s+/);
  for (const row of input.closest(".table").querySelectorAll("tbody tr")) {
    const text = Array.from(row.cells, (cell) => cell.textContent.toLowerCase()).join(" ");
    row.hidden = !words.every((word) => text.includes(word));
  }
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
for (const input of document.querySelectorAll(".table input")) {
  input.addEventListener("input", () => filterBy(input));
}
