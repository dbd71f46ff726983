// Tables that sort, filter and page, so that a large report puts few elements on the page.

const pageRows = 25;
const collator = new Intl.Collator("en", { numeric: true });

// Shows draw(some items), with buttons for the others if they are more than `size`.
function paged(id, items, size, noun, draw) {
  if (items.length <= size) return draw(items);
  const page = setting(`${id}.page`);
  const last = Math.ceil(items.length / size) - 1;
  const current = () => Math.max(0, Math.min(last, parseInt(page.get()) - 1 || 0));
  const content = box("div");
  const position = element("span.muted", { ariaLive: "polite" });
  const button = (text, step) => element("button", { onclick: () => turn(step) }, text);
  const [previous, next] = [button("Previous", -1), button("Next", 1)];
  function show() {
    const start = current() * size;
    const end = Math.min(start + size, items.length);
    content.replaceChildren(draw(items.slice(start, end)));
    position.textContent = `${noun} ${count(start + 1)}–${count(end)} of ${count(items.length)}`;
    previous.disabled = start === 0;
    next.disabled = end === items.length;
  }
  function turn(step) {
    page.set(current() + step + 1);
    show();
    // A disabled button loses the focus.
    if (next.disabled) previous.focus();
    if (previous.disabled) next.focus();
  }
  show();
  return box("div", content, box("div.pager", position, previous, next));
}

// A column sorts by value(row), which may be null, and displays show(value, row).
const words = (title, value, show = name) => ({ title, value, show });
const figure = (title, value, show = count) => ({ title, value, show, numeric: true });

function sortedBy(rows, column, direction) {
  const compare = column.numeric ? (a, b) => a - b : collator.compare;
  return rows
    .map((row) => [column.value(row), row])
    .sort(([a], [b]) => (a === null || b === null ? (a === null) - (b === null) : direction * compare(a, b)))
    .map(([, row]) => row);
}

// Each word must be in some column, so that "alpha one-shot" finds that model in that mode.
function filtered(rows, columns, query) {
  const wanted = query.toLowerCase().split(/\s+/).filter(Boolean);
  const textOf = (row) => columns.map((column) => (column.numeric ? "" : column.value(row))).join(" ").toLowerCase();
  return wanted.length === 0 ? rows : rows.filter((row) => {
    const text = textOf(row);
    return wanted.every((word) => text.includes(word));
  });
}

function tableRow(columns, row) {
  return box("tr", columns.map((column) => {
    const value = column.value(row);
    const shown = value === null ? "–" : column.show(value, row);
    return element(column.numeric ? "td.figure" : "td", { data: { label: column.title } }, shown);
  }));
}

// `id` names its settings in the address. An order is a column's title, after "-" if it is descending.
function table(id, columns, rows, size = pageRows) {
  if (rows.length === 0) return box("p.muted", "None.");
  const content = box("div");
  const [order, query, page] = ["sort", "filter", "page"].map((key) => setting(`${id}.${key}`));
  const directionOf = ({ title }) => (order.get() === title) - (order.get() === `-${title}`);

  function change(stored, value) {
    stored.set(value);
    page.set("");
    draw();
  }

  function heading(column, index) {
    const direction = directionOf(column);
    const onclick = () => {
      const descends = direction === 0 ? column.numeric : direction > 0;
      change(order, (descends ? "-" : "") + column.title);
      content.querySelectorAll("th button")[index].focus();
    };
    const ariaSort = ["descending", null, "ascending"][direction + 1];
    const button = element("button", { onclick }, column.title);
    return element(column.numeric ? "th.figure" : "th", { ariaSort }, button);
  }

  const drawPage = (some) => box("div.scrolls", oneTabStop(box("table.rows",
    box("thead", box("tr", columns.map(heading))),
    box("tbody", some.map((row) => tableRow(columns, row))))));

  function draw() {
    const matching = filtered(rows, columns, query.get());
    const column = columns.find(directionOf);
    const shown = column ? sortedBy(matching, column, directionOf(column)) : matching;
    content.replaceChildren(shown.length ? paged(id, shown, size, "Rows", drawPage) : box("p.muted", "No match."));
  }

  const filter = element("input", {
    type: "search", placeholder: "Filter", ariaLabel: "Filter", value: query.get(),
    oninput: (event) => change(query, event.target.value),
  });
  draw();
  const isLong = rows.length > 10 || query.get();
  return box("div", isLong ? box("div.controls", filter) : null, content);
}

const tableCard = (id, title, note, ...content) => card(id, title, note, table(id, ...content));
