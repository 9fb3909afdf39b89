// Added to a page by pages_test.cpp. It uses the page as a reader would, and writes down what it saw.
addEventListener("load", () => {
  const table = document.querySelector("#speedups table, #series table");
  const column = (name) => [...table.tHead.rows[0].cells].find((cell) => cell.textContent === name);
  const shown = () => [...table.tBodies[0].rows].filter((row) => row.offsetHeight > 0).map((row) => row.cells[column("case").cellIndex].textContent);
  const seen = {
    title: document.querySelector("h1").textContent,
    answer: document.querySelector(".answer").innerText,
    sections: [...document.querySelectorAll("section")].map((section) => section.id),
    scripts: document.scripts.length,
    attacked: "attacked" in window,
    requests: performance.getEntriesByType("resource").length,
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    ground: getComputedStyle(document.body).backgroundColor,
    pictures: [...document.images].map((image) => image.naturalWidth),
    bad_numbers: /\bnan\b|\binf\b/.test(document.querySelector("main").innerHTML.replace(/base64,[^"]*/g, "")),
    rows: shown(),
  };
  // A headless window is at least 500 px wide, so the page is narrowed inside a frame.
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.style.cssText = "width: 390px; border: 0";
  frame.contentDocument.write("<!doctype html>", document.querySelector("style").outerHTML, document.querySelector("main").outerHTML);
  seen.verdict_edge = frame.contentDocument.querySelector("td.verdict")?.getBoundingClientRect().right;
  frame.remove();
  document.querySelector("figure img")?.click();
  seen.enlarged = document.querySelector("dialog[open] img")?.src;
  (column("new") ?? column("latest")).click();
  seen.rising = shown();
  (column("new") ?? column("latest")).click();
  seen.falling = shown();
  const filter = document.getElementById("filter");
  filter.value = "CASE-3";
  filter.dispatchEvent(new Event("input"));
  seen.filtered = shown();
  document.documentElement.replaceChildren(`SEEN${encodeURIComponent(JSON.stringify(seen))}!SEEN`);
});
