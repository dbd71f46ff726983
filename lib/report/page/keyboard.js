// A table or a chart is one tab stop, and the arrow keys move among its links and buttons.

const controlsIn = (parent) => [...parent.querySelectorAll("a, button, summary")];

function neighbour(rows, current, key) {
  const down = rows.findIndex((row) => row.includes(current));
  const row = rows[down];
  const along = row.indexOf(current);
  const inRow = (other) => other?.[Math.max(0, along + other.length - row.length)];
  return {
    ArrowLeft: row[along - 1], ArrowRight: row[along + 1], Home: row[0], End: row.at(-1),
    ArrowUp: inRow(rows[down - 1]), ArrowDown: inRow(rows[down + 1]),
  }[key];
}

function oneTabStop(group, rowSelector = "tr") {
  const rows = [...group.querySelectorAll(rowSelector)].map(controlsIn).filter((row) => row.length > 0);
  function stopAt(chosen) {
    for (const control of rows.flat()) control.tabIndex = control === chosen ? 0 : -1;
  }
  stopAt(rows[0]?.[0]);
  group.addEventListener("focusin", (event) => stopAt(event.target));
  group.addEventListener("keydown", (event) => {
    const next = event.altKey || event.metaKey ? null : neighbour(rows, event.target, event.key);
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  return group;
}
