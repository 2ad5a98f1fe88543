// What both pages are made of. Every string goes onto the page as a text node.

const data = JSON.parse(document.getElementById("data").textContent);
const { run } = data;
const main = document.querySelector("main");
// Longer tables grow on request, so that the page opens at once.
const ROWS = 300;

// `make("p.hint", ...)`. A child that is false, null or undefined is left out.
function make(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
  return element;
}

function toned(tone, name, ...children) {
  const element = make(name, ...children);
  if (tone) element.style.setProperty("--tone", `var(--${tone})`);
  return element;
}

const badge = (word) => toned(word, "span.badge", word);
const key = (tone, text = tone) => toned(tone, "span.key", text);
const banner = (tone, text) => toned(tone, "div.banner", text);
const tile = (value, label, tone) => toned(tone, "div.tile", make("b", value), make("span.hint", label));
const button = (text, onclick) => Object.assign(make("button", text), { onclick });
const list = (lines) => make("ul", lines.map((line) => make("li", line)));
const fold = (title, ...content) => make("details", make("summary", title), content);
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);
const seconds = (value) => (value == null ? "–" : `${value.toFixed(2)} s`);
const ofKind = (stops, kind) => stops.filter((stop) => stop.kind === kind);
const stoppedFor = (stops) => sum(stops, (stop) => stop.end_s - stop.start_s);

// Pairs of a name and the items that have it, the largest group first.
function grouped(items, nameOf) {
  const groups = new Map();
  for (const item of items) {
    const name = nameOf(item);
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(item);
  }
  return [...groups].sort((a, b) => b[1].length - a[1].length);
}

// Whether the suite held the robot for the whole of a run, which has no other stops for that reason.
function neverStarts({ stops, duration_s }) {
  return stoppedFor(ofKind(stops, "startup")) >= duration_s - 0.01;
}

function section(id, title, ...content) {
  return Object.assign(make("section", make("h2", title), content), { id });
}

function span(value) {
  if (value < 120) return `${value.toFixed(1)} s`;
  return value < 7200 ? `${(value / 60).toFixed(1)} min` : `${(value / 3600).toFixed(1)} h`;
}

// A heading that starts with # is a column of numbers. `choose` makes the rows clickable.
function table(headings, items, cells, choose) {
  const cell = (tag) => (content, column) => make(tag + (headings[column][0] === "#" ? ".number" : ""), content);
  const body = make("tbody");
  const grow = (count) => {
    for (let index = body.rows.length; index < Math.min(count, items.length); index++) {
      const row = make("tr", cells(items[index], index).map(cell("td")));
      if (choose) {
        row.tabIndex = 0;
        row.onclick = () => choose(items[index], index);
        row.onkeydown = (event) => event.key === "Enter" && row.click();
      }
      body.append(row);
    }
    more.hidden = body.rows.length === items.length;
  };
  const more = button(`Show more of the ${items.length}`, () => grow(2 * body.rows.length));
  const head = make("thead", make("tr", headings.map((text) => text.replace("#", "")).map(cell("th"))));
  grow(ROWS);
  return Object.assign(make("div.scroll", make("table", head, body), more), { grow, rows: body.rows });
}

const ASSUMED = "the robot's size and brakes are assumed, so few stops say little about your robot.";

function totals() {
  const count = (kind) => ofKind(run.stops, kind).length;
  const metres = run.driven_m;
  return make(
    "div.tiles",
    tile(span(run.duration_s), "evaluated"),
    metres > 0 && tile(metres < 2000 ? `${metres.toFixed(1)} m` : `${(metres / 1e3).toFixed(1)} km`, "driven"),
    tile(count("obstacle"), "obstacle stops", count("obstacle") && "obstacle"),
    tile(count("fault"), "fault stops", count("fault") && "fault"),
    tile(span(stoppedFor(run.stops)), "stopped, with the start"),
    tile(span(run.slow_s), "slowed"),
  );
}

function verdict({ passed, hit, missed, late, false: wrong }) {
  return passed
    ? banner("ok", `As expected: ${plural(hit, "labelled stop")} made in time, and no others.`)
    : banner("bad", `Not as expected: ${missed} missed, ${late} late, ${wrong} false.`);
}

function scoreTiles(score) {
  const rate = (value) => (value == null ? "–" : value.toFixed(2));
  return make(
    "div.tiles",
    ["hit", "missed", "late", "false"].map((word) => tile(score[word], word, score[word] && word)),
    tile(rate(score.false_per_hour), "false per hour"),
    tile(rate(score.false_per_km), "false per km"),
  );
}

// Two configurations side by side. Each has `stops`, `slow_s` and perhaps a `score`.
function sideBySide(before, now) {
  const rows = [
    ["obstacle stops", (side) => ofKind(side.stops, "obstacle").length],
    ["fault stops", (side) => ofKind(side.stops, "fault").length],
    ["seconds stopped", (side) => stoppedFor(side.stops)],
    ["seconds slowed", (side) => side.slow_s],
    ...(now.score ? ["missed", "late", "false"] : []).map((word) => [word, (side) => side.score[word]]),
  ];
  const shown = (value) => Math.round(10 * value) / 10 || 0;
  return table(["", "#Baseline", "#Now", "#Change"], rows, ([name, of]) => {
    const change = shown(of(now) - of(before));
    return [name, shown(of(before)), shown(of(now)), change > 0 ? `+${change}` : change || "none"];
  });
}

// Each stop that differs from a bag's baseline.
function changes({ added, removed, moved }) {
  const shift = (by) => `${seconds(Math.abs(by))} ${by < 0 ? "earlier" : "later"}`;
  return [
    ...added.map((stop) => ({ ...stop, change: "new" })),
    ...removed.map((stop) => ({ ...stop, change: "gone" })),
    ...moved.map((stop) => ({ ...stop, change: shift(stop.later_s) })),
  ].sort((a, b) => a.start_s - b.start_s);
}
