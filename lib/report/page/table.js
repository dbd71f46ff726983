// Tables that sort, filter and page, so that a large report puts few elements on the page.

const pageRows = 25;
const collator = new Intl.Collator("en", { numeric: true });

// Shows draw(some items), with buttons for the others if they are more than `size`.
function paged(items, size, noun, draw) {
  if (items.length <= size) return draw(items);
  const content = box("div");
  const position = box("span.muted");
  let start = 0;
  const button = (text, step) => element("button", { onclick: () => turn(step) }, text);
  const [previous, next] = [button("Previous", -size), button("Next", size)];
  function turn(step) {
    start += step;
    const end = Math.min(start + size, items.length);
    content.replaceChildren(draw(items.slice(start, end)));
    position.textContent = `${noun} ${count(start + 1)}–${count(end)} of ${count(items.length)}`;
    previous.disabled = start === 0;
    next.disabled = end === items.length;
  }
  turn(0);
  return box("div", content, box("div.pager", position, previous, next));
}

// A column sorts by value(row), which may be null, and displays show(value, row).
const words = (title, value, show = (text) => element("span.name", { title: text }, text)) =>
  ({ title, value, show });
const figure = (title, value, show = count) => ({ title, value, show, numeric: true });

function sortedBy(rows, column, direction) {
  const compare = column.numeric ? (a, b) => a - b : collator.compare;
  return rows
    .map((row) => [column.value(row), row])
    .sort(([a], [b]) => (a === null || b === null ? (a === null) - (b === null) : direction * compare(a, b)))
    .map(([, row]) => row);
}

function tableRow(columns, row) {
  return box("tr", columns.map((column) => {
    const value = column.value(row);
    return box(column.numeric ? "td.figure" : "td", value === null ? "–" : column.show(value, row));
  }));
}

function table(columns, rows, size = pageRows) {
  if (rows.length === 0) return box("p.muted", "None.");
  const content = box("div");
  let order = {};
  let wanted = "";

  function heading(column, index) {
    const onclick = () => {
      const firstDirection = column.numeric ? -1 : 1;
      order = { column, direction: order.column === column ? -order.direction : firstDirection };
      rows = sortedBy(rows, column, order.direction);
      draw();
      content.querySelectorAll("th button")[index].focus();
    };
    const ariaSort = order.column !== column ? null : order.direction > 0 ? "ascending" : "descending";
    const button = element("button", { onclick }, column.title);
    return element(column.numeric ? "th.figure" : "th", { ariaSort }, button);
  }

  const matches = (row) =>
    columns.some((column) => !column.numeric && column.value(row)?.toLowerCase().includes(wanted));
  const page = (some) => box("div.scrolls", box("table.rows",
    box("thead", box("tr", columns.map(heading))),
    box("tbody", some.map((row) => tableRow(columns, row)))));

  function draw() {
    const shown = wanted ? rows.filter(matches) : rows;
    content.replaceChildren(shown.length ? paged(shown, size, "Rows", page) : box("p.muted", "No match."));
  }

  const oninput = (event) => {
    wanted = event.target.value.trim().toLowerCase();
    draw();
  };
  const filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter", oninput });
  draw();
  return box("div", rows.length > size ? box("div.controls", filter) : null, content);
}
