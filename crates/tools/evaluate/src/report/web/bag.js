// The page of one run.

const { trace } = data;
const LEVELS = ["ok", "warn", "unchecked", "bad"];
const nameOf = (stop) => (stop.kind === "startup" ? `waited for ${stop.source}` : `${stop.source}.${stop.check}`);
const look = (from, to) => {
  zoom(from - 3, to + 3);
  view.onclick(from, Math.max(to - from, 0));
  document.getElementById("timeline").scrollIntoView();
};

function answer() {
  const later = run.stops.filter((stop) => stop.kind !== "startup");
  if (neverStarts(run)) return banner("bad", `The suite never let the robot start: ${run.stops[0]?.cause ?? ""}`);
  const groups = grouped(later, (stop) => (stop.kind === "obstacle" ? `an obstacle (${stop.source})` : nameOf(stop)));
  const causes = groups.map(([cause, own]) => `${own.length} for ${cause}`);
  const why = causes.slice(0, 4).join(", ") + (causes.length > 4 ? ", and others" : "");
  return make("p.answer", later.length ? `${plural(later.length, "stop")} after the start: ${why}.` : "No stop after the start.");
}

function timeline() {
  const spans = (stops) => stops.map((it) => ({ from: it.start_s, to: it.end_s, tone: it.kind, text: `${it.kind}: ${nameOf(it)}` }));
  const modes = plot(20, (sheet) => {
    shade(sheet, trace.mode, trace.modes, 17, 1);
    sheet.write("mode", MARGIN - 8, 9);
  }, (from, to) => [trace.modes[extremes(trace.mode, from, to)[1]] ?? "not evaluated"]);
  const lines = ["commanded", "allowed", "measured"].map((name, index) => (
    { name, tone: name, series: trace.speeds[index], width: [4, 2, 1][index] }
  ));
  const tones = trace.modes.map((mode) => !["idle", "run"].includes(mode) && mode);
  const used = new Set([...trace.mode.low, ...(trace.mode.high ?? [])].map((it) => (Array.isArray(it) ? it[0] : it)));
  return section(
    "timeline", ["Timeline", button("Show all", () => zoom(...whole))],
    modes,
    lane("stops", spans(run.stops)),
    run.baseline && lane("baseline", spans(run.baseline.stops)),
    run.score && lane("expected", run.score.findings.map((it) => (
      { from: it.from_s, to: it.until_s, tone: it.verdict, text: `${it.verdict}: ${it.text}` }
    ))),
    run.injected && lane("injected", run.injected.map((it) => (
      { from: it.from_s, to: it.until_s ?? whole[1], tone: "false", text: `${it.kind} on ${it.source}` }
    ))),
    chart(170, lines, " m/s", trace.mode, tones, trace.modes),
    make("p.hint", "Speed: ", lines.map(({ name }) => [key(name), " "]),
      " Mode: ", trace.modes.map((mode, rank) => used.has(rank) && [key(mode), " "])),
    make("p.hint", "Drag to zoom, double-click to see all, click a stop to see why. A turn counts as the speed of the farthest corner."),
  );
}

function stops() {
  const scene = Object.assign(make("div"), { id: "scene" });
  const cells = (stop) => [seconds(stop.start_s), seconds(stop.end_s - stop.start_s), badge(stop.kind), nameOf(stop)];
  const choose = (stop, index) => {
    rows.grow(index + 1);
    rows.querySelector(".chosen")?.classList.remove("chosen");
    const row = rows.rows[index];
    row.classList.add("chosen");
    if (Math.abs(row.offsetTop - rows.scrollTop - 240) > 210) rows.scrollTop = row.offsetTop - 240;
    showScene(scene, stop, trace.scenes[index]);
    view.mark = stop.start_s;
    redraw();
  };
  const rows = table(["#Start", "#Length", "Kind", "Check"], run.stops, cells, choose);
  view.onclick = (time, slack) => {
    const holds = run.stops.findIndex((stop) => stop.start_s <= time && time < stop.end_s);
    const index = holds >= 0 ? holds : run.stops.findIndex((stop) => Math.abs(stop.start_s - time) <= slack);
    if (index >= 0) choose(run.stops[index], index);
  };
  return run.stops.length > 0 && section("stops", "Stops", make("div.stops", rows, scene));
}

function checks() {
  const card = ({ source, check, part, value, limit, level, seconds: times }) => {
    const lines = [
      { name: "value", tone: "allowed", series: value },
      { name: "limit", tone: "bad", series: limit, width: 1, dash: [4, 3] },
    ];
    // Every check is unchecked for a moment at the start.
    const least = [Infinity, 0, 1, 0];
    const spent = LEVELS.map((word, index) => times[index] > least[index] && [" ", toned(word, "span.badge", `${word} ${span(times[index])}`)]);
    const title = make("div", `${source}.${check}`, part && ` (${part})`, spent);
    return make("div", title, chart(100, lines, "", level, [null, "slow", "starting", "stop"], LEVELS));
  };
  const cards = (some) => make("div.checks", some.map(card));
  const badness = (check) => 1e6 * check.seconds[3] + check.seconds[1];
  const failed = trace.checks.filter(badness).sort((a, b) => badness(b) - badness(a));
  const quiet = trace.checks.filter((check) => !badness(check));
  const isSensor = (source) => trace.checks.filter((check) => check.source === source).length > 3;
  const groups = grouped(quiet, ({ source }) => (isSensor(source) ? source : "the suite itself"));
  const folds = groups.map(([name, own]) => (
    Object.assign(fold(`${name}: ${plural(own.length, "check")} that never failed`, cards(own)), { ontoggle: redraw })
  ));
  const keys = make("p.hint", key("allowed", "value"), key("bad", "limit"), "The plots follow the timeline's zoom.");
  return section("checks", "Checks against their limits", keys, cards(failed), folds);
}

function expectations({ findings }) {
  const ordered = [...findings.filter((it) => it.verdict !== "hit"), ...findings.filter((it) => it.verdict === "hit")];
  const cells = (it) => [badge(it.verdict), seconds(it.from_s), seconds(it.until_s), it.text];
  const rows = table(["Verdict", "#From", "#Until", "What happened"], ordered, cells, (it) => look(it.from_s, it.until_s));
  return section("score", "Expectations", scoreTiles(run.score), findings.length > 0 && rows);
}

function injected(faults) {
  const cells = (it) => [
    it.kind, it.source, seconds(it.from_s), seconds(it.until_s), it.messages,
    it.check ?? toned("bad", "span.badge", "not detected"), seconds(it.delay_s), seconds(it.stop_delay_s),
  ];
  const headings = ["Fault", "Sensor", "#From", "#Until", "#Messages", "Detected by", "#Detected after", "#Stopped after"];
  return section("injected", "Injected faults", table(headings, faults, cells, (it) => look(it.from_s, it.until_s ?? it.from_s + 3)));
}

function comparison(baseline) {
  const changed = changes(baseline);
  const cells = (it) => [it.change, seconds(it.start_s), badge(it.kind), it.cause];
  const rows = table(["#Change", "#Start", "Kind", "Cause"], changed, cells, (it) => look(it.start_s, it.end_s));
  const both = make("div.stops", sideBySide(baseline, run), changed.length ? rows : make("p", "The stops are the same."));
  return section("baseline", "Against the baseline", both);
}

function recording() {
  const cells = (it) => [it.name, it.type, it.messages, it.used ? "yes" : "no", it.rejected, it.first_rejection];
  return section(
    "topics", "Topics",
    table(["Name", "Type", "#Messages", "Used", "#Rejected", "First rejection"], run.topics, cells),
    data.configuration && fold("The configuration", make("pre", data.configuration)),
  );
}

document.title = `${run.bag} – safety`;
main.append(make(
  "div",
  make("h1", run.bag),
  run.error ? banner("bad", `Not evaluated: ${run.error}`) : answer(),
  data.notes.length > 0 && make("p.hint", data.notes.join(" ")),
  run.score && verdict(run.score),
  data.failures.map((text) => banner("bad", `Failed: ${text}`)),
  run.damage.length > 0 && banner("bad", ["The bag is incomplete.", list(run.damage)]),
  run.warnings.length > 0 && banner("warn", list(run.warnings)),
  run.assumptions.length > 0 && banner("warn", fold(`There is no configuration: ${ASSUMED}`, list(run.assumptions))),
  !run.error && [
    totals(),
    timeline(),
    run.score && expectations(run.score),
    run.injected && injected(run.injected),
    run.baseline && comparison(run.baseline),
    stops(),
    checks(),
  ],
  run.topics.length > 0 && recording(),
  tip,
));
addEventListener("resize", redraw);
const opening = run.stops.find((stop) => stop.kind !== "startup") ?? run.stops[0];
const asked = Number.parseFloat(location.hash.slice(1));
if (!run.error && opening) view.onclick(Number.isFinite(asked) ? asked : opening.start_s, 0.001);
redraw();
