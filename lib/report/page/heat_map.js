// Section 2 as a grid, with a row for each model and mode and a column for each problem.

const pageProblems = 60;

const heatMeasures = {
  "AC rate": (cell) => cell.acRate,
  "mean score": (cell) => (cell.totalScore > 0 ? cell.meanScore / cell.totalScore : cell.acRate),
};
const problemOrders = {
  "easiest first": () => [...problems].sort((a, b) => b.acRate - a.acRate),
  "by name": () => [...problems].sort((a, b) => collator.compare(a.name, b.name)),
};

function heatCell(entrant, problem, measure) {
  const cell = problem.cells.get(entrant);
  const results = problem.results.filter((result) => result.run.entrant === entrant);
  const pending = results.some((result) => result.pending || result.status === "interrupted");
  const figures = cell
    ? `AC ${percent(cell.acRate)}, mean score ${points(cell.meanScore)} of ${points(cell.totalScore)}`
    : "No result";
  const title = `${entrantName(entrant)}\n${problem.name}\n${figures}${pending ? "\nNot finished" : ""}`;
  return box("td", element(`a.heat${cell ? "" : ".empty"}${pending ? ".pending" : ""}`,
    { href: addressOf(entrant, problem), title, vars: cell ? { share: measure(cell) } : {} }));
}

function heatGrid(rows, columns, measure) {
  const columnHead = (problem) => element("th", { scope: "col" }, problemLink(problem, 22));
  const row = (entrant) => box("tr",
    element("th", { scope: "row" }, entrantLabel(entrant)),
    columns.map((problem) => heatCell(entrant, problem, measure)));
  return box("div.scrolls", oneTabStop(element("table.grid", { vars: { columns: columns.length } },
    box("thead", box("tr", box("td"), columns.map(columnHead))), box("tbody", rows.map(row)))));
}

function heatMap() {
  const content = box("div");
  const measure = choice("colour", "Colour", Object.keys(heatMeasures), draw);
  const order = choice("order", "Problems", Object.keys(problemOrders), draw);
  function draw() {
    content.replaceChildren(paged("columns", problemOrders[order.value()](), pageProblems, "Problems", (columns) =>
      paged("models", entrants, pageRows, "Models", (rows) => heatGrid(rows, columns, heatMeasures[measure.value()]))));
  }
  draw();
  const scale = box("span.scale.muted", "0%", box("span.ramp"), "100%", box("span.heat.empty"), "no result",
    box("span.heat.pending"), "pending or interrupted");
  const controls = box("div.controls", measure.control, order.control, scale);
  return card("heat-map", "Models × problems", "Select a cell to see its runs.", controls, content);
}
