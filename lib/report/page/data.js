// Reads what html.cpp wrote, and turns its positions into references.

const data = JSON.parse(document.getElementById("data").textContent);

const problems = data.problems.map((name, index) => ({ name, index, results: [], cells: new Map() }));
const entrants = data.entrants.map((entrant, index) => ({ ...entrant, index, runs: [], results: [] }));
const runs = data.runs.map((run, index) => ({ ...run, index, entrant: entrants[run.entrant] }));

for (const run of runs) {
  run.results = run.results.map(
    ([problem, status, score, submissions, runTests, seconds, id, firstAc, rejudged, otherFiles]) => ({
      run, problem: problems[problem], status, score, submissions, runTests, seconds, id, firstAc, rejudged,
      otherFiles,
    }));
  run.entrant?.runs.push(run);
  for (const result of run.results) {
    result.problem.results.push(result);
    run.entrant.results.push(result);
  }
}

for (const [entrant, problem, acRate, meanScore, totalScore] of data.cells) {
  problems[problem].cells.set(entrants[entrant], { acRate, meanScore, totalScore });
}

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const total = (results, key) => sum(results, (result) => result[key]);
const allResults = runs.flatMap((run) => run.results);

// Each entrant weighs the same, however many runs it has.
for (const problem of problems) {
  problem.acRate = total([...problem.cells.values()], "acRate") / (entrants.length || 1);
}

// The entrants come best first, and those that tie share a rank.
entrants.forEach((entrant, index) => {
  const above = entrants[index - 1];
  const tied = above?.acRate === entrant.acRate && above.meanScore === entrant.meanScore;
  entrant.rank = tied ? above.rank : index + 1;
});

function solveTimes(results) {
  return results
    .filter((result) => result.status === "AC" && result.seconds !== null)
    .map((result) => result.seconds)
    .sort((a, b) => a - b);
}

function quantile(sorted, share) {
  if (sorted.length === 0) return null;
  const at = (sorted.length - 1) * share;
  const below = sorted[Math.floor(at)];
  return below + (sorted[Math.ceil(at)] - below) * (at % 1);
}
