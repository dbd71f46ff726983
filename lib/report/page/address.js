// An address names its view, as in #run=a1&problem=sum, and holds each table's order, filter and page.
// Names outlast a new report, which positions would not.

const address = () => new URLSearchParams(location.hash.slice(1));
const addressOf = (...items) => `#${new URLSearchParams(Object.assign({}, ...items.map((item) => item.names)))}`;

function giveNames(items, namesOf) {
  const seen = new Map();
  for (const item of items) {
    const key = JSON.stringify(namesOf(item));
    seen.set(key, (seen.get(key) ?? 0) + 1);
    // Two names can be alike once their control characters are shown.
    const suffix = seen.get(key) > 1 ? ` (${seen.get(key)})` : "";
    item.names = Object.fromEntries(Object.entries(namesOf(item)).map(([kind, name]) => [kind, name + suffix]));
  }
}

giveNames(runs, (run) => ({ run: run.name }));
giveNames(problems, (problem) => ({ problem: problem.name }));
giveNames(entrants, ({ model, mode }) => ({ model, mode }));

function addressed(items) {
  const wanted = address();
  return items.find((item) => Object.entries(item.names).every(([kind, name]) => wanted.get(kind) === name));
}

// A value that lives in the address, and is left out of it while it is empty.
function setting(key) {
  function set(value) {
    const changed = address();
    if (value) changed.set(key, value);
    else changed.delete(key);
    history.replaceState(null, "", `#${changed}`);
  }
  return { get: () => address().get(key) ?? "", set };
}
