// Builds elements and formats figures. A string only ever becomes a text node, never markup.

// `kind` is a tag with its classes, as in "div.card". `vars` are CSS variables.
function element(kind, { vars = {}, data = {}, ...properties } = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  made.classList.add(...classes);
  Object.assign(made.dataset, data);
  for (const [key, value] of Object.entries(vars)) made.style.setProperty(`--${key}`, value);
  made.append(...children.flat().filter((child) => child !== null));
  return made;
}

const box = (kind, ...children) => element(kind, {}, ...children);

const count = (value) => value.toLocaleString("en");
const percent = (rate) => `${(Math.round(rate * 1000) / 10).toFixed(1)}%`;
const points = (score) => (Math.round(score * 100) / 100).toFixed(2);
const moment = (time) => `${time.slice(0, 10)} ${time.slice(11, 19)}`;

function duration(seconds) {
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Number((seconds / size).toFixed(1))} ${unit}`;
}

// Names often differ only at their ends, so a long one loses its middle.
function shortened(text, most = 120) {
  const letters = [...text];
  if (letters.length <= most) return text;
  return `${letters.slice(0, most / 2).join("")}…${letters.slice(-most / 2).join("")}`;
}

const nameClass = (text) => (text.length > 16 ? "name.long" : "name");
const name = (text) => element(`span.${nameClass(text)}`, { title: text }, shortened(text));
const link = (href, text, most) => element(`a.${nameClass(text)}`, { href, title: text }, shortened(text, most));
const runLink = (run) => link(addressOf(run), run.name);
const problemLink = (problem, most) => link(addressOf(problem), problem.name, most);
const modelLink = (entrant) => link(addressOf(entrant), entrant.model);
const entrantName = (entrant) => `${entrant.model} · ${entrant.mode}`;
const entrantLabel = (entrant) => box("span.entrant", modelLink(entrant), box("span.muted", name(entrant.mode)));

const verdicts = ["AC", "partial", "PE", "WA", "TLE", "MLE", "OLE", "RE", "CE", "IE"];
const colourOf = (status) => `var(--${[...verdicts, "pending"].includes(status) ? status : "unknown"})`;
const swatch = (colour, text) => element("span.swatch", { vars: { colour } }, text);
const verdict = (status) => swatch(colourOf(status), status);

function card(id, title, note, ...content) {
  return element("section", { id }, box("h2", title), note ? box("p.muted", note) : null, ...content);
}

function tiles(figures) {
  const tile = ([label, value]) => box("div", box("dt.muted", label), box("dd", value));
  return box("dl.tiles", Object.entries(figures).map(tile));
}

// The first of `names` holds unless the address has another.
function choice(key, label, names, onChange) {
  const stored = setting(key);
  const value = () => (names.includes(stored.get()) ? stored.get() : names[0]);
  function onchange(event) {
    stored.set(event.target.value);
    onChange();
  }
  const options = names.map((text) => element("option", { selected: text === value() }, text));
  return { value, control: box("label", label, element("select", { onchange }, options)) };
}
