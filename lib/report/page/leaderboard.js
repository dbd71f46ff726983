// Section 6, with the interval of each AC rate drawn over its bar, and the further figures of each model.

const range = (interval, show) => (interval ? `${show(interval[0])} – ${show(interval[1])}` : "–");

function rateBar(rate, { acRateInterval }) {
  const [from, to] = acRateInterval ?? [rate, rate];
  const bar = element("span.bar", { vars: { to: rate } });
  const whisker = element("span.whisker", { vars: { from, to } });
  return box("span.rate", box("span.track", bar, whisker), box("strong", percent(rate)));
}

function intervalColumn(title, key, show) {
  const value = (entrant) => entrant[key]?.[0] ?? null;
  return figure(title, value, (_, entrant) => box("span.muted", range(entrant[key], show)));
}

const entrantColumns = [
  words("Model", (entrant) => entrant.model, (_, entrant) => modelLink(entrant)),
  words("Mode", (entrant) => entrant.mode),
];

function leaderboard() {
  const columns = [
    figure("#", (entrant) => entrant.rank),
    ...entrantColumns,
    figure("AC rate", (entrant) => entrant.acRate, rateBar),
    intervalColumn("AC rate, 95%", "acRateInterval", percent),
    figure("First AC", (entrant) => entrant.firstAcRate, percent),
    figure("Mean score", (entrant) => entrant.meanScore, points),
    intervalColumn("Score, 95%", "meanScoreInterval", points),
    figure("Problems", (entrant) => entrant.problems),
    figure("Untried", (entrant) => entrant.untried),
    ...(total(entrants, "interrupted") > 0 ? [figure("Interrupted", (entrant) => entrant.interrupted)] : []),
    figure("Runs", (entrant) => entrant.runs.length),
  ];
  const note = "A run is scored over the problems that it declared, with 0 for one that it never submitted. " +
    "Runs are averaged, and the intervals treat the problems as the sample.";
  return tableCard("leaderboard", "Leaderboard", note, columns, entrants);
}

// A card of figures that only some evaluations have.
function furtherFigures(id, title, note, columns) {
  const used = columns.filter((column) => entrants.some((entrant) => column.value(entrant) !== null));
  return used.length < 2 ? null : tableCard(id, title, note, [...entrantColumns, ...used], entrants);
}

function repeatsCard() {
  const rates = new Map(entrants.map((entrant) => [entrant, new Map(entrant.passAtK)]));
  const ks = [...new Set(entrants.flatMap((entrant) => entrant.passAtK.map(([k]) => k)))].sort((a, b) => a - b);
  return furtherFigures("repeats", "pass@k", "The chance that at least one of k runs solves a problem.",
    ks.map((k) => figure(`pass@${k}`, (entrant) => rates.get(entrant).get(k) ?? null, percent)));
}

function attemptsCard() {
  const most = Math.max(...entrants.map((entrant) => entrant.afterAttempts.length));
  const column = (_, index) => figure(`After ${index + 1}`,
    ({ afterAttempts }) => afterAttempts[index] ?? afterAttempts.at(-1) ?? 0, percent);
  return furtherFigures("attempts", "AC rate after each attempt", "Had each run stopped after that many submissions.",
    Array.from({ length: most }, column));
}

function spendingCard() {
  return furtherFigures("spending", "Tokens and cost", "Summed over a model's runs.", [
    figure("Prompt tokens", (entrant) => entrant.spending[0]),
    figure("Completion tokens", (entrant) => entrant.spending[1]),
    figure("Cost", (entrant) => entrant.spending[2], (cost) => cost.toFixed(4)),
  ]);
}
