// Reads what html.cpp wrote, and turns its positions into references.

const embedded = (id) => JSON.parse(document.getElementById(id).textContent || "{}");
const data = embedded("data");

const problems = data.problems.map(([name, entrants]) => ({ name, entrants, results: [], cells: new Map() }));
const entrants = data.entrants.map((entrant) => ({ ...entrant, runs: [], results: [] }));
const runs = data.runs.map((run) => ({ ...run, entrant: entrants[run.entrant] }));
const comparisons = data.comparisons.map(
  ([first, second, shared, difference, interval, beyondNoise, wins, losses]) => ({
    first: entrants[first], second: entrants[second], shared, difference, interval, beyondNoise, wins, losses,
  }));

function readResult(run, row) {
  const [problem, status, score, submissions, runTests, seconds, tries, firstAc, rejudged, otherFiles, ending] = row;
  const attempts = tries.map(([id, status, score, lang, failing], index) =>
    ({ number: index + 1, id, status, score, lang, failing }));
  const pending = attempts.some((attempt) => attempt.status === "pending");
  const scored = status !== null && ending !== "interrupted";
  return {
    run, problem: problems[problem], submissions, runTests, seconds, attempts, firstAc, rejudged, otherFiles,
    ending, pending, scored, score: scored ? score : null,
    status: ending === "interrupted" ? ending : status ?? (pending ? "pending" : null),
  };
}

for (const run of runs) {
  run.results = run.results.map((row) => readResult(run, row));
  run.entrant?.runs.push(run);
  for (const result of run.results) {
    result.problem.results.push(result);
    run.entrant?.results.push(result);
  }
}

// Sources and transcripts can be most of the file, so they are parsed only once a view needs them.
let parsedTexts = null;
const texts = () => (parsedTexts ??= embedded("texts"));

for (const [entrant, problem, acRate, meanScore, totalScore] of data.cells) {
  problems[problem].cells.set(entrants[entrant], { acRate, meanScore, totalScore });
}

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const total = (results, key) => sum(results, (result) => result[key]);
const allResults = runs.flatMap((run) => run.results);

// Each entrant weighs the same, however many runs it has.
for (const problem of problems) {
  problem.acRate = total([...problem.cells.values()], "acRate") / (problem.entrants || 1);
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
