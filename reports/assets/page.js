// Lets the reader of an HTML report sort and filter its tables, and enlarge its pictures.
"use strict";
const collator = new Intl.Collator(undefined, { numeric: true });

// Sorts a table by one column. In either direction numbers come first, then text, then empty cells.
function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const ascending = heading.getAttribute("aria-sort") !== "ascending";
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const rows = [...body.rows].sort((rowA, rowB) => {
    const [a, b] = [rowA, rowB].map((row) => row.cells[heading.cellIndex]);
    const rank = (cell) => ("order" in cell.dataset ? 0 : cell.textContent ? 1 : 2);
    const order = rank(a) === 0 ? a.dataset.order - b.dataset.order : collator.compare(a.textContent, b.textContent);
    return rank(a) - rank(b) || (ascending ? order : -order);
  });
  for (const row of rows) body.append(row);
}

for (const heading of document.querySelectorAll("th[scope]")) {
  heading.tabIndex = 0;
  heading.addEventListener("click", () => sortBy(heading));
  heading.addEventListener("keydown", (event) => event.key === "Enter" && sortBy(heading));
}

const filter = document.getElementById("filter");
filter.hidden = false;
filter.addEventListener("input", () => {
  const words = filter.value.toLowerCase().split(/\s+/);
  const matches = (text) => words.every((word) => text.toLowerCase().includes(word));
  for (const row of document.querySelectorAll("tbody tr:not(.card *)")) {
    row.hidden = !matches([...row.cells].map((cell) => (cell.querySelector("svg") ? "" : cell.textContent)).join(" "));
  }
  for (const card of document.querySelectorAll("details.card")) {
    card.hidden = !matches(card.firstElementChild.textContent);
  }
});

// Opens a picture at full size in a dialog, which any click or Escape closes.
function enlarge(thumbnail) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.appendChild(document.createElement("p")).textContent = thumbnail.alt;
  const picture = dialog.appendChild(new Image());
  picture.alt = thumbnail.alt;
  picture.src = thumbnail.dataset.full ?? thumbnail.src;
  if (!thumbnail.dataset.full) picture.className = "small";
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();
}

for (const picture of document.querySelectorAll("figure img")) {
  picture.tabIndex = 0;
  picture.addEventListener("click", () => enlarge(picture));
  picture.addEventListener("keydown", (event) => event.key === "Enter" && enlarge(picture));
}

// Opens the collapsed sections while the page is printed, since they cannot be opened on paper.
let collapsed = [];
addEventListener("beforeprint", () => {
  collapsed = document.querySelectorAll("details:not([open], .card *)");
  for (const part of collapsed) part.open = true;
});
addEventListener("afterprint", () => {
  for (const part of collapsed) part.open = false;
});
