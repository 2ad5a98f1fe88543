// The page of many bags, with a link to each one's own.

const links = new Map(run.bags.map(({ bag }, index) => [bag, data.links[index] ?? []]));
const evaluated = run.bags.filter((bag) => !bag.error);
// The folder that all the bags are in is named once.
const folder = run.bags.reduce((shared, { bag }) => {
  while (!bag.startsWith(shared)) shared = shared.replace(/[^/]*\/$/, "");
  return shared;
}, run.bags[0]?.bag.replace(/[^/]*\/*$/, "") ?? "");

// A bag's name, which leads to its page and to the stop at `time`.
function link(bag, time, parts = links.get(bag)) {
  const href = parts.map(encodeURIComponent).join("/") + (time == null ? "" : `#${time}`);
  const name = bag.slice(folder.length) || bag;
  return parts.length ? Object.assign(make("a", name), { href }) : name;
}

function bags() {
  const trouble = (bag) => (bag.error ? -1 : Number(bag.score?.passed === false));
  const ordered = run.bags.map((bag, index) => ({ ...bag, index })).sort((a, b) => trouble(b) - trouble(a));
  const remark = ({ error, complete, score, warnings, ...times }) => [
    error && [toned("bad", "span.badge", "not evaluated"), " ", error],
    !error && neverStarts(times) && [toned("bad", "span.badge", "never starts"), " "],
    !error && !complete && [toned("warn", "span.badge", "incomplete"), " "],
    ["missed", "late", "false"].map((word) => score?.[word] > 0 && [toned(word, "span.badge", `${score[word]} ${word}`), " "]),
    !error && warnings.length > 0 && make("span.hint", plural(warnings.length, "warning")),
  ];
  const cells = (bag) => {
    const counts = ["obstacle", "fault"].map((kind) => ofKind(bag.stops, kind).length);
    const figures = [span(bag.duration_s), ...counts, span(stoppedFor(bag.stops)), span(bag.slow_s)];
    return [link(bag.bag, null, data.links[bag.index]), ...figures.map((it) => (bag.error ? "–" : it)), remark(bag)];
  };
  return section("bags", "Bags", table(["Bag", "#Length", "#Obstacles", "#Faults", "#Stopped", "#Slowed", ""], ordered, cells));
}

function causes() {
  const groups = grouped(run.stops, (stop) => (stop.kind === "startup" ? "" : `${stop.source}.${stop.check}`));
  const cells = ([name, stops]) => {
    const longest = stops.reduce((a, b) => (stoppedFor([b]) > stoppedFor([a]) ? b : a));
    const count = new Set(stops.map((stop) => stop.bag)).size;
    return [badge(longest.kind), name, stops.length, count, span(stoppedFor(stops)), link(longest.bag, longest.start_s)];
  };
  return section("causes", "Causes", table(["Kind", "Check", "#Stops", "#Bags", "#Stopped", "The longest is in"], groups, cells));
}

function expectations() {
  const findings = evaluated.flatMap(({ bag, score }) => (score?.findings ?? []).map((it) => ({ ...it, bag })));
  const failed = findings.filter((it) => it.verdict !== "hit");
  const cells = (it) => [badge(it.verdict), link(it.bag, it.from_s), seconds(it.from_s), it.text];
  const rows = failed.length > 0 && table(["Verdict", "Bag", "#From", "What happened"], failed, cells);
  return section("score", "Expectations", scoreTiles(run.score), rows);
}

function comparison() {
  const compared = evaluated.filter((bag) => bag.baseline);
  const before = { ...run.baseline, stops: compared.flatMap((bag) => bag.baseline.stops) };
  const changed = compared.flatMap(({ bag, baseline }) => changes(baseline).map((it) => ({ ...it, bag })));
  const cells = (it) => [it.change, link(it.bag, it.start_s), seconds(it.start_s), it.cause];
  const rows = changed.length ? table(["#Change", "Bag", "#Start", "Cause"], changed, cells) : make("p", "The stops are the same.");
  const now = { ...run, score: before.score && run.score };
  return section("baseline", "Against the baseline", make("div.stops", sideBySide(before, now), rows));
}

function injected(faults) {
  const cells = (it) => [
    link(it.bag), it.kind, it.source, it.check ?? toned("bad", "span.badge", "not detected"),
    seconds(it.delay_s), seconds(it.stop_delay_s),
  ];
  const headings = ["Bag", "Fault", "Sensor", "Detected by", "#Detected after", "#Stopped after"];
  return faults.length > 0 && section("injected", "Injected faults", table(headings, faults, cells));
}

const failed = run.bags.length - evaluated.length;
const stuck = evaluated.filter(neverStarts).length;
const assumed = evaluated.filter((bag) => bag.assumptions.length > 0).length;
const later = run.stops.filter((stop) => stop.kind !== "startup");
document.title = `${plural(run.bags.length, "bag")} – safety`;
main.append(make(
  "div",
  make("h1", plural(run.bags.length, "bag"), folder && ` in ${folder}`),
  evaluated.length > 0 && make("p.answer", `${plural(later.length, "stop")} after the starts, in ${plural(evaluated.length, "bag")}.`),
  failed > 0 && banner("bad", `${plural(failed, "bag")} could not be evaluated. The totals are of the others.`),
  stuck > 0 && banner("bad", `In ${plural(stuck, "bag")} the suite never let the robot start.`),
  assumed > 0 && banner("warn", `There is no configuration for ${plural(assumed, "bag")}: ${ASSUMED}`),
  run.score && verdict(run.score),
  totals(),
  bags(),
  run.score && expectations(),
  run.baseline && comparison(),
  injected(evaluated.flatMap(({ bag, injected = [] }) => injected.map((it) => ({ ...it, bag })))),
  causes(),
  later.length > 0 && section("stops", "Stops", table(["Bag", "#Start", "#Length", "Kind", "Cause"], later, (it) => (
    [link(it.bag, it.start_s), seconds(it.start_s), seconds(it.end_s - it.start_s), badge(it.kind), it.cause]
  ))),
));
