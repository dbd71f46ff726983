// Whether one model leads another beyond noise.

const inPoints = (rate) => (Math.round(rate * 1000) / 10 + 0).toFixed(1);
const leadRange = ([low, high]) => `${inPoints(low)} to ${inPoints(high)}`;

function finding({ first, second, shared, difference, interval, beyondNoise }) {
  const [leader, other, mode] = [first.model, second.model, first.mode].map((text) => shortened(text));
  if (!interval) return [`In ${mode} mode, ${leader} and ${other} share too few problems to be compared.`];
  if (difference === 0) return [`In ${mode} mode, ${leader} and ${other} tie on ${count(shared)} problems.`];
  return [
    `In ${mode} mode, ${leader} leads ${other} by ${inPoints(difference)} points on ${count(shared)} problems `,
    `(95% interval: ${leadRange(interval)}). `,
    box("strong", beyondNoise ? "That is beyond noise." : "That could be noise."),
  ];
}

// The best two of each mode.
function findings() {
  return [...new Set(entrants.map((entrant) => entrant.mode))].flatMap((mode) => {
    const best = entrants.filter((entrant) => entrant.mode === mode).slice(0, 2);
    const found = comparisons.find(({ first, second }) => best.includes(first) && best.includes(second));
    return found ? box("p.finding", finding(found)) : [];
  });
}

function comparisonCard(shown) {
  if (shown.length === 0) return null;
  const note = "Each pair is compared problem by problem, which can show a lead that two overlapping intervals hide.";
  return tableCard("comparisons", "Comparisons", note, [
    words("Mode", (row) => row.first.mode),
    words("Model", (row) => row.first.model, (_, row) => modelLink(row.first)),
    words("Against", (row) => row.second.model, (_, row) => modelLink(row.second)),
    figure("Lead in points", (row) => (row.shared ? row.difference : null), inPoints),
    figure("Paired 95% interval", (row) => row.interval?.[0] ?? null, (_, row) => leadRange(row.interval)),
    words("Beyond noise", (row) => (row.beyondNoise ? "yes" : "no")),
    figure("Shared problems", (row) => row.shared),
    figure("Wins", (row) => row.wins),
    figure("Losses", (row) => row.losses),
  ], shown);
}
