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
  const figures = cell
    ? `AC ${percent(cell.acRate)}, mean score ${points(cell.meanScore)} of ${points(cell.totalScore)}`
    : "No result";
  return box("td", element(cell ? "a.heat" : "a.heat.empty", {
    href: `#model=${entrant.index}&problem=${problem.index}`,
    title: `${entrantName(entrant)}\n${problem.name}\n${figures}`,
    vars: cell ? { share: measure(cell) } : {},
  }));
}

function heatGrid(rows, columns, measure) {
  const heading = (problem) => element("th", { scope: "col" }, problemLink(problem));
  const row = (entrant) => box("tr",
    element("th", { scope: "row" }, entrantLabel(entrant)),
    columns.map((problem) => heatCell(entrant, problem, measure)));
  return box("div.scrolls", element("table.grid", { vars: { columns: columns.length } },
    box("thead", box("tr", box("td"), columns.map(heading))), box("tbody", rows.map(row))));
}

function heatMap() {
  const content = box("div");
  const chosen = { measure: "AC rate", order: "easiest first" };
  function draw(change) {
    const { measure, order } = Object.assign(chosen, change);
    content.replaceChildren(paged(problemOrders[order](), pageProblems, "Problems", (columns) =>
      paged(entrants, pageRows, "Models", (rows) => heatGrid(rows, columns, heatMeasures[measure]))));
  }
  draw({});
  const controls = box("div.controls",
    choice("Colour", Object.keys(heatMeasures), (measure) => draw({ measure })),
    choice("Problems", Object.keys(problemOrders), (order) => draw({ order })),
    box("span.scale.muted", "0%", box("span.ramp"), "100%", box("span.heat.empty"), "no result"));
  return card("heat-map", "Models × problems", "Select a cell to see its runs.", controls, content);
}
