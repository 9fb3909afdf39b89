"use strict";
const collator = new Intl.Collator(undefined, { numeric: true });

// Empty cells go last in either direction.
function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const rising = heading.getAttribute("aria-sort") !== "ascending";
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
  const rows = [...body.rows].sort((one, other) => {
    const [a, b] = [one, other].map((row) => row.cells[heading.cellIndex]);
    const lacks = (cell) => ("order" in cell.dataset ? 0 : cell.textContent ? 1 : 2);
    const order = lacks(a) === 0 ? a.dataset.order - b.dataset.order : collator.compare(a.textContent, b.textContent);
    return lacks(a) - lacks(b) || (rising ? order : -order);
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
  const fits = (text) => words.every((word) => text.toLowerCase().includes(word));
  for (const row of document.querySelectorAll("tbody tr:not(.card *)")) {
    row.hidden = !fits([...row.cells].map((cell) => (cell.querySelector("svg") ? "" : cell.textContent)).join(" "));
  }
  for (const card of document.querySelectorAll("details.card")) {
    card.hidden = !fits(card.firstElementChild.textContent);
  }
});

// A picture opens at its own size, and any click or Escape closes it.
function enlarge(small) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.appendChild(document.createElement("p")).textContent = small.alt;
  const picture = dialog.appendChild(new Image());
  picture.alt = small.alt;
  picture.src = small.dataset.full ?? small.src;
  if (!small.dataset.full) picture.className = "small";
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();
}

for (const picture of document.querySelectorAll("figure img")) {
  picture.tabIndex = 0;
  picture.addEventListener("click", () => enlarge(picture));
  picture.addEventListener("keydown", (event) => event.key === "Enter" && enlarge(picture));
}

// Paper cannot be unfolded.
let folded = [];
addEventListener("beforeprint", () => {
  folded = document.querySelectorAll("details:not([open], .card *)");
  for (const part of folded) part.open = true;
});
addEventListener("afterprint", () => {
  for (const part of folded) part.open = false;
});
