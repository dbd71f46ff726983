// The tables of runs, problems and results.

const callColumns = [
  figure("Submissions", (owner) => total(owner.results, "submissions")),
  figure("run_test", (owner) => total(owner.results, "runTests")),
];

function runCard(shown) {
  const scored = (key) => (run) => (run.entrant ? run[key] : null);
  return tableCard("runs", "Runs", "", [
    words("Run", (run) => run.name, (_, run) => runLink(run)),
    words("Model", (run) => run.model),
    words("Mode", (run) => run.mode),
    figure("AC rate", scored("acRate"), percent),
    figure("First AC", scored("firstAcRate"), percent),
    figure("Mean score", scored("meanScore"), points),
    figure("Untried", scored("untried")),
    ...callColumns,
    words("Last call (UTC)", (run) => run.lastCall && moment(run.lastCall)),
  ], shown);
}

function problemCard() {
  return tableCard("problems", "Problems", "", [
    words("Problem", (problem) => problem.name, (_, problem) => problemLink(problem)),
    figure("AC rate, mean of models", (problem) => problem.acRate, percent),
    figure("Runs with a result", (problem) => total(problem.results, "scored")),
    ...callColumns,
    figure("Median time to solve", (problem) => quantile(solveTimes(problem.results), 0.5), duration),
  ], problems);
}

function listCard({ title, columns, rows }, index) {
  const column = ({ title, numeric }, at) =>
    numeric ? figure(title, (row) => (row[at] ? Number(row[at]) : null)) : words(title, (row) => row[at]);
  const id = title.toLowerCase().match(/\w+/)[0];
  return element("div", { id: `list-${index}` }, tableCard(id, title, "", columns.map(column), rows));
}

function notes({ firstAc, rejudged, otherFiles, pending, scored, ending }) {
  return [
    firstAc && "first AC", rejudged && "re-judged", otherFiles && "found other files",
    pending && scored && "another is pending", /_limit|_full/.test(ending) && ending.replace("_", " "),
  ].filter(Boolean).join(", ");
}

const runColumn = words("Run", (result) => result.run.name, (_, result) => runLink(result.run));
const problemColumn = words("Problem", (result) => result.problem.name, (_, row) => problemLink(row.problem));
const labelOfRun = (run) => (run.entrant ? entrantLabel(run.entrant) : name(entrantName(run)));
const entrantColumn = words("Model", (result) => entrantName(result.run), (_, result) => labelOfRun(result.run));

function resultCard(leadingColumns, results) {
  const opener = (status, { run, problem }) => element("a.result", { href: addressOf(run, problem) }, verdict(status));
  return tableCard("results", "Final results", "Select a status to see the submissions behind it.", [
    ...leadingColumns,
    words("Status", (result) => result.status ?? "not submitted", opener),
    figure("Score", (result) => result.score, points),
    figure("Submissions", (result) => result.submissions),
    figure("run_test", (result) => result.runTests),
    figure("Time", (result) => result.seconds, duration),
    words("Notes", notes, (text) => text),
  ], results, 2 * pageRows);
}
