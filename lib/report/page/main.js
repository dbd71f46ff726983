// Shows what the address names: #run=0, #model=0, #problem=0, the last two together, or else the overview.

function period() {
  const times = runs.flatMap((run) => [run.firstCall, run.lastCall]).filter(Boolean).sort();
  return times.length === 0 ? "" : `${moment(times[0])} to ${moment(times.at(-1))} UTC · `;
}

// Pending results and damaged logs qualify every figure, so the top of the page points to them.
function listButton({ title, rows }, index) {
  const onclick = () => document.getElementById(`list-${index}`).scrollIntoView();
  return element("button", { onclick }, `${title}: ${count(rows.length)}`);
}

function overview() {
  const header = box("header", box("h1", "Evaluation report"),
    box("p.muted", `${period()}judged ${data.version}`), box("nav", data.lists.map(listButton)));
  const totals = tiles({
    "Models": count(new Set(entrants.map((entrant) => entrant.model)).size),
    "Problems": count(problems.length),
    "Runs": count(runs.length),
    ...callFigures(allResults),
  });
  const comparisons = entrants.length > 0 && problems.length > 0
    ? [leaderboard(), heatMap(), charts()]
    : box("p", "No run has worked on a problem.");
  return box("div", header, totals, comparisons, card("runs", "Runs", "", runTable(runs)),
    card("problems", "Problems", "", problemTable()), data.lists.map(listCard));
}

function detail() {
  const address = new URLSearchParams(location.hash.slice(1));
  const pick = (key, items) => items.find((item) => String(item.index) === address.get(key));
  const [run, entrant, problem] = [pick("run", runs), pick("model", entrants), pick("problem", problems)];
  if (run) return runView(run);
  if (entrant) return problem ? cellView(entrant, problem) : entrantView(entrant);
  return problem ? problemView(problem) : null;
}

// The overview is kept, so that coming back finds it sorted and scrolled as it was left.
const home = { view: null, scroll: 0 };

function show() {
  if (home.view?.isConnected) home.scroll = scrollY;
  const shown = detail() ?? (home.view ??= overview());
  document.querySelector("main").replaceChildren(shown);
  document.title = shown.querySelector("h1").textContent;
  scrollTo(0, shown === home.view ? home.scroll : 0);
}

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
show();
