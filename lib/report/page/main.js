// Shows the view that the address names, or else the overview.

function period() {
  const times = runs.flatMap((run) => [run.firstCall, run.lastCall]).filter(Boolean).sort();
  return times.length === 0 ? "" : `${moment(times[0])} to ${moment(times.at(-1))} UTC · `;
}

function jumpButton(id, text) {
  function onclick() {
    const target = Object.assign(document.getElementById(id), { tabIndex: -1 });
    target.scrollIntoView();
    target.focus();
  }
  return element("button", { onclick }, text);
}

function overview() {
  // Pending results and damaged logs qualify every figure, so the top of the page points to them.
  const lists = data.lists.map(({ title, rows }, index) =>
    jumpButton(`list-${index}`, `${title}: ${count(rows.length)}`));
  const header = box("header", viewTitle("Evaluation report"), box("p.muted", `${period()}judged ${data.version}`),
    box("nav", lists, jumpButton("terms", "What the terms mean")));
  const totals = tiles({
    "Models": count(new Set(entrants.map((entrant) => entrant.model)).size),
    "Problems": count(problems.length),
    "Runs": count(runs.length),
    ...callFigures(allResults),
  });
  const standings = entrants.length > 0 && problems.length > 0
    ? [...findings(), leaderboard(), comparisonCard(comparisons), heatMap(), charts(),
      repeatsCard(), attemptsCard(), spendingCard()]
    : box("p", "No run has worked on a problem.");
  return box("div", header, totals, standings, runCard(runs), problemCard(), data.lists.map(listCard));
}

// Nothing if the address names no view.
function detail() {
  const found = { run: addressed(runs), model: addressed(entrants), problem: addressed(problems) };
  const missing = Object.keys(found).find((kind) => address().has(kind) && !found[kind]);
  if (missing) return view("Not in this report", `It has no ${missing} “${address().get(missing)}”.`);
  const { run, model, problem } = found;
  if (run) return problem ? resultView(run, problem) : runView(run);
  if (model) return problem ? cellView(model, problem) : entrantView(model);
  return problem ? problemView(problem) : null;
}

// By address: the link by which a view was left, so that coming back finds it again.
const departures = new Map();
const links = () => [...document.querySelectorAll("main a")];
let showsOverview = false;

function noteDeparture({ target }) {
  const used = target.closest("a");
  if (!used) return;
  if (showsOverview) overviewAddress = location.hash || "#";
  departures.set(location.hash, { scroll: scrollY, position: links().indexOf(used) });
}

function show({ type }) {
  const named = detail();
  showsOverview = named === null;
  document.querySelector("main").replaceChildren(named ?? overview(), termsCard());
  const title = document.querySelector("h1");
  document.title = title.textContent;
  const { scroll = 0, position } = departures.get(location.hash) ?? {};
  if (type === "hashchange") (links()[position] ?? title).focus({ preventScroll: true });
  scrollTo(0, scroll);
}

history.scrollRestoration = "manual";
addEventListener("click", noteDeparture);
addEventListener("hashchange", show);
show({});
