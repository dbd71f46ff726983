// Sections 3, 4 and 8 as charts: a label, a track and a figure on each row.

const noResult = "no result";
const timeTicks = [1, 10, 60, 600, 3600, 6 * 3600, 86400, 7 * 86400, 60 * 86400];

const chartRow = (label, track, text) => box("div.row", label, track, box("span.figure", text));
const chart = (id, items, row, axis = () => null) =>
  paged(id, items, pageRows, "Rows", (some) => oneTabStop(box("div.chart", some.map(row), axis()), ".row"));

// Counted over every run and problem, so that the AC part is the AC rate.
function finalStatuses(entrant) {
  const counts = new Map([...verdicts, "unknown", "pending"].map((status) => [status, 0]));
  const judged = entrant.results.filter((result) => counts.has(result.status));
  for (const { status } of judged) counts.set(status, counts.get(status) + 1);
  counts.set(noResult, entrant.chances - judged.length);
  return [...counts].filter(([, number]) => number > 0);
}

function verdictChart() {
  const colour = (status) => (status === noResult ? "var(--line)" : colourOf(status));
  const part = ([status, number]) =>
    element("span", { title: `${status}: ${count(number)}`, vars: { colour: colour(status), number } });
  const row = (entrant) =>
    chartRow(entrantLabel(entrant), box("span.stack", finalStatuses(entrant).map(part)),
             percent(entrant.acRate));
  const seen = new Set(entrants.flatMap(finalStatuses).map(([status]) => status));
  const legend = [...verdicts, "unknown", "pending", noResult]
    .filter((status) => seen.has(status))
    .map((status) => swatch(colour(status), status));
  const note = "The final result of every run on every problem, and the AC rate.";
  return card("verdicts", "Verdicts", note, chart("verdicts", entrants, row), box("div.legend", legend));
}

// A logarithmic scale between the ticks that enclose the times.
function timeScale(sorted) {
  const first = Math.max(0, timeTicks.filter((tick) => tick <= sorted[0]).length - 1);
  const last = Math.max(first + 1, timeTicks.filter((tick) => tick < sorted.at(-1)).length);
  const ticks = timeTicks.slice(Math.min(first, timeTicks.length - 2), last + 1);
  const place = (seconds) => Math.log(seconds / ticks[0]) / Math.log(ticks.at(-1) / ticks[0]);
  return { ticks, place: (seconds) => Math.min(1, Math.max(0, place(seconds))) };
}

function timeRow(entrant, { ticks, place }) {
  const times = solveTimes(entrant.results);
  const rules = ticks.map((tick) => element("span.rule", { vars: { from: place(tick) } }));
  if (times.length === 0) return chartRow(entrantLabel(entrant), box("span.plot", rules), "–");
  const [least, lower, median, upper, most] = [0, 0.25, 0.5, 0.75, 1].map((share) => quantile(times, share));
  const mark = (kind, from, to) => element(kind, { vars: { from: place(from), to: place(to) } });
  const title = `${count(times.length)} solved in ${duration(least)} to ${duration(most)}; ` +
    `the middle half in ${duration(lower)} to ${duration(upper)}`;
  const plot = element("span.plot", { title }, rules, mark("span.whisker", least, most),
    mark("span.bar", lower, upper), mark("span.median", median, median));
  return chartRow(entrantLabel(entrant), plot, duration(median));
}

function timeChart() {
  const times = solveTimes(allResults);
  const scale = timeScale(times);
  const label = (tick) => element("span", { vars: { from: scale.place(tick) } }, duration(tick));
  const axis = () => chartRow(box("span"), box("span.axis.muted", scale.ticks.map(label)), "");
  const note = "From opening a problem to a final AC: range, quartiles and median.";
  return card("times", "Time to solve", note, times.length === 0
    ? box("p.muted", "No AC has a time.")
    : chart("times", entrants, (entrant) => timeRow(entrant, scale), axis));
}

// The counts come commonest first.
function statusChart(id, title, note, counts) {
  const row = ({ status, submissions, finals }) => {
    const bar = (kind, number) =>
      element(kind, { vars: { to: number / counts[0].submissions, colour: colourOf(status) } });
    const plot = box("span.plot", bar("span.bar.pale", submissions), bar("span.bar", finals));
    return chartRow(verdict(status), plot, `${count(finals)} of ${count(submissions)}`);
  };
  return card(id, title, note, counts.length === 0 ? box("p.muted", "None.") : chart(id, counts, row));
}

function charts() {
  return box("div.pairs", verdictChart(), timeChart(),
    statusChart("statuses", "Submissions by status", "Final results (solid) among all judged submissions.",
      data.statuses),
    statusChart("first-errors", "First errors", "The same, by the first point that failed.",
      data.firstErrors));
}
