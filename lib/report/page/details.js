// The views that a link drills down to.

function callFigures(results) {
  const median = quantile(solveTimes(results), 0.5);
  return {
    "Submissions": count(total(results, "submissions")),
    "run_test calls": count(total(results, "runTests")),
    "Median time to solve": median === null ? "–" : duration(median),
  };
}

function scoreTiles({ acRate, firstAcRate, meanScore, problems, untried, results }) {
  return tiles({
    "AC rate": percent(acRate),
    "First AC": percent(firstAcRate),
    "Mean score": points(meanScore),
    "Problems": count(problems),
    "Untried": count(untried),
    ...callFigures(results),
  });
}

// With the order and filters that it was left in.
let overviewAddress = "#";

const viewTitle = (title) => element("h1", { tabIndex: -1 }, title);

function view(title, subtitle, ...content) {
  const header = box("header", link(overviewAddress, "← Overview"), viewTitle(title), box("p.muted", subtitle));
  return box("div", header, ...content);
}

function runView(run) {
  const calls = run.firstCall ? ` · ${moment(run.firstCall)} to ${moment(run.lastCall)} UTC` : "";
  const figures = run.entrant ? scoreTiles(run) : box("p", "It has no problem to be scored on.");
  return view(run.name, [labelOfRun(run), calls], figures, resultCard([problemColumn], run.results));
}

function entrantView(entrant) {
  const standing = `Rank ${entrant.rank} of ${entrants.length} · ` +
    `95% interval of the AC rate: ${range(entrant.acRateInterval, percent)}`;
  return view(entrantName(entrant), standing, scoreTiles(entrant),
    comparisonCard(comparisons.filter(({ first, second }) => first === entrant || second === entrant)),
    runCard(entrant.runs), resultCard([runColumn, problemColumn], entrant.results));
}

function problemView(problem) {
  return view(problem.name, "Every run that opened or tried this problem",
    tiles({ "AC rate, mean of models": percent(problem.acRate), ...callFigures(problem.results) }),
    resultCard([runColumn, entrantColumn], problem.results));
}

function cellView(entrant, problem) {
  const cell = problem.cells.get(entrant);
  const results = problem.results.filter((result) => result.run.entrant === entrant);
  const figures = tiles({
    "AC rate": cell ? percent(cell.acRate) : "–",
    "Mean score": cell ? points(cell.meanScore) : "–",
    "Runs": count(entrant.runs.length),
    ...callFigures(results),
  });
  return view(problem.name, entrantLabel(entrant), figures, resultCard([runColumn], results));
}
