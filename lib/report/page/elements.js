// Builds elements and formats figures. A string only ever becomes a text node, never markup.

// `kind` is a tag with its classes, as in "div.card". `vars` are CSS variables.
function element(kind, { vars = {}, ...properties } = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  made.classList.add(...classes);
  for (const [name, value] of Object.entries(vars)) made.style.setProperty(`--${name}`, value);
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

const link = (href, text) => element("a.name", { href, title: text }, text);
const runLink = (run) => link(`#run=${run.index}`, run.name);
const problemLink = (problem) => link(`#problem=${problem.index}`, problem.name);
const modelLink = (entrant) => link(`#model=${entrant.index}`, entrant.model);
const entrantName = (entrant) => `${entrant.model} · ${entrant.mode}`;

function entrantLabel(entrant) {
  const mode = element("span.name.muted", { title: entrant.mode }, entrant.mode);
  return box("span.entrant", modelLink(entrant), mode);
}

const verdicts = ["AC", "partial", "PE", "WA", "TLE", "MLE", "OLE", "RE", "CE", "IE"];
const colourOf = (status) => `var(--${verdicts.includes(status) ? status : "unknown"})`;
const swatch = (colour, text) => element("span.swatch", { vars: { colour } }, text);
const verdict = (status) => swatch(colourOf(status), status);

function card(id, title, note, ...content) {
  return element("section", { id }, box("h2", title), note ? box("p.muted", note) : null, ...content);
}

function tiles(figures) {
  const tile = ([label, value]) => box("div", box("dt.muted", label), box("dd", value));
  return box("dl.tiles", Object.entries(figures).map(tile));
}

function choice(label, names, onChange) {
  const onchange = (event) => onChange(event.target.value);
  const options = names.map((name) => box("option", name));
  return box("label", label, element("select", { onchange }, options));
}
