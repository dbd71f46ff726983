// The tables of runs, problems and results, and the views that a link drills down to.

const callColumns = [
  figure("Submissions", (owner) => total(owner.results, "submissions")),
  figure("run_test", (owner) => total(owner.results, "runTests")),
];

function runTable(shown) {
  const scored = (key) => (run) => (run.entrant ? run[key] : null);
  return table([
    words("Run", (run) => run.name, (_, run) => runLink(run)),
    words("Model", (run) => run.model),
    words("Mode", (run) => run.mode),
    figure("AC rate", scored("acRate"), percent),
    figure("First AC", scored("firstAcRate"), percent),
    figure("Mean score", scored("meanScore"), points),
    figure("Attempted", (run) => run.attempted),
    ...callColumns,
    words("Last call (UTC)", (run) => run.lastCall && moment(run.lastCall)),
  ], shown);
}

function problemTable() {
  return table([
    words("Problem", (problem) => problem.name, (_, problem) => problemLink(problem)),
    figure("AC rate, mean of models", (problem) => problem.acRate, percent),
    figure("Runs with a result", (problem) => sum(problem.results, (result) => result.status !== null)),
    ...callColumns,
    figure("Median time to solve", (problem) => quantile(solveTimes(problem.results), 0.5), duration),
  ], problems);
}

function listCard({ title, columns, rows }, index) {
  const column = ({ title, numeric }, at) =>
    numeric ? figure(title, (row) => (row[at] ? Number(row[at]) : null)) : words(title, (row) => row[at]);
  return card(`list-${index}`, title, "", table(columns.map(column), rows));
}

function notes({ firstAc, rejudged, otherFiles }) {
  return [firstAc && "first AC", rejudged && "re-judged", otherFiles && "found other files"]
    .filter(Boolean)
    .join(", ");
}

const runColumn = words("Run", (result) => result.run.name, (_, result) => runLink(result.run));
const problemColumn = words("Problem", (result) => result.problem.name, (_, row) => problemLink(row.problem));
const entrantColumn =
  words("Model", (result) => entrantName(result.run), (_, result) => entrantLabel(result.run.entrant));

function resultCard(leadingColumns, results) {
  return card("results", "Final results", "", table([
    ...leadingColumns,
    words("Status", (result) => result.status, verdict),
    figure("Score", (result) => result.score, points),
    figure("Submissions", (result) => result.submissions),
    figure("run_test", (result) => result.runTests),
    figure("Time", (result) => result.seconds, duration),
    words("Submission", (result) => result.id),
    words("Notes", notes, (text) => text),
  ], results, 2 * pageRows));
}

function callFigures(results) {
  const median = quantile(solveTimes(results), 0.5);
  return {
    "Submissions": count(total(results, "submissions")),
    "run_test calls": count(total(results, "runTests")),
    "Median time to solve": median === null ? "–" : duration(median),
  };
}

function scoreTiles({ acRate, firstAcRate, meanScore, attempted, results }) {
  return tiles({
    "AC rate": percent(acRate),
    "First AC": percent(firstAcRate),
    "Mean score": points(meanScore),
    "Attempted": `${count(attempted)} of ${count(problems.length)}`,
    ...callFigures(results),
  });
}

function view(title, subtitle, ...content) {
  const header = box("header", link("#overview", "← Overview"), box("h1", title), box("p.muted", subtitle));
  return box("div", header, ...content);
}

function runView(run) {
  const calls = run.firstCall ? ` · ${moment(run.firstCall)} to ${moment(run.lastCall)} UTC` : "";
  if (!run.entrant) {
    return view(run.name, entrantName(run) + calls, box("p", "It worked on no problem, and is not scored."));
  }
  return view(run.name, [entrantLabel(run.entrant), calls], scoreTiles(run),
    resultCard([problemColumn], run.results));
}

function entrantView(entrant) {
  const standing = `Rank ${entrant.rank} of ${entrants.length} · ` +
    `95% interval of the AC rate: ${range(entrant.acRateInterval, percent)}`;
  return view(entrantName(entrant), standing, scoreTiles(entrant),
    card("runs", "Runs", "", runTable(entrant.runs)),
    resultCard([runColumn, problemColumn], entrant.results));
}

function problemView(problem) {
  return view(problem.name, "Every run that opened or tried this problem",
    tiles({ "AC rate, mean of models": percent(problem.acRate), ...callFigures(problem.results) }),
    resultCard([runColumn, entrantColumn], problem.results));
}

function cellView(entrant, problem) {
  const { acRate = 0, meanScore = 0 } = problem.cells.get(entrant) ?? {};
  const results = problem.results.filter((result) => result.run.entrant === entrant);
  const figures = tiles({
    "AC rate": percent(acRate),
    "Mean score": points(meanScore),
    "Runs": count(entrant.runs.length),
    ...callFigures(results),
  });
  return view(problem.name, entrantLabel(entrant), figures, resultCard([runColumn], results));
}
