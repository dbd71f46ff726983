// Section 6, with the interval of each AC rate drawn over its bar.

const range = (interval, show) => (interval ? `${show(interval[0])} – ${show(interval[1])}` : "–");

function rateBar(rate, { acRateInterval }) {
  const [from, to] = acRateInterval ?? [rate, rate];
  const bar = element("span.bar", { vars: { to: rate } });
  const whisker = element("span.whisker", { vars: { from, to } });
  return box("span.rate", box("span.track", bar, whisker), box("strong", percent(rate)));
}

function intervalColumn(key, show) {
  const value = (entrant) => entrant[key]?.[0] ?? null;
  return figure("95% interval", value, (_, entrant) => box("span.muted", range(entrant[key], show)));
}

function leaderboard() {
  const columns = [
    figure("#", (entrant) => entrant.rank),
    words("Model", (entrant) => entrant.model, (_, entrant) => modelLink(entrant)),
    words("Mode", (entrant) => entrant.mode),
    figure("AC rate", (entrant) => entrant.acRate, rateBar),
    intervalColumn("acRateInterval", percent),
    figure("First AC", (entrant) => entrant.firstAcRate, percent),
    figure("Mean score", (entrant) => entrant.meanScore, points),
    intervalColumn("meanScoreInterval", points),
    figure("Attempted", (entrant) => entrant.attempted),
    figure("Runs", (entrant) => entrant.runs.length),
  ];
  const note = "Every model is scored over the same problems, with 0 for one that it never submitted. " +
    "Runs are averaged, and the intervals treat the problems as the sample.";
  return card("leaderboard", "Leaderboard", note, table(columns, entrants));
}
