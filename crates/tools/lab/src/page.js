// The page of one benchmark system: its metrics, and each signal under each controller.

const many = data.controllers[0].runs.length > 1;
const TONES = { nominal: "measured", worst: "obstacle" };

function signal({ name, runs, spans, levels }, [title, unit], index) {
  const lines = runs.map((it) => ({ name: many ? it.name : title, tone: TONES[it.name], series: it.signals[index] }));
  // A band that is far taller than the lines, as when a lead car drives off, would flatten them.
  const reach = (series) => Math.max(...extremes(series, ...whole).map(Math.abs));
  const banded = many && reach(spans[index]) <= 5 * Math.max(...lines.map((it) => reach(it.series)));
  if (banded) lines.unshift({ name: "all runs", tone: "idle", series: spans[index], width: 2 });
  const drawn = chart(130, lines, "", levels, [false, "slow", "stop"], ["steady", "not steady", "unsafe"]);
  return make("figure", make("figcaption", `${name}: ${title}${unit && ` (${unit})`}`), drawn);
}

const [headings, ...rows] = data.table;
const row = (named, index) => make("div.checks", data.controllers.map((it) => signal(it, named, index)));
document.title = data.title;
view.onclick = () => {};
main.append(
  make("h1", data.title),
  section(
    "metrics", "Metrics",
    table(headings, rows, (cells) => cells),
    make("p.hint", "S1 and S3 to S5: the runs that satisfy it, and the least robustness."),
    list(data.formulas.map(([name, formula]) => `${name}: ${formula}`)),
  ),
  section(
    "signals", "Signals",
    make("p.hint", many && [key("measured", "nominal inputs"), key("obstacle", "least S1 of the drawn inputs"), key("idle", "all runs, where they fit")],
      key("slow", "not steady"), key("stop", "unsafe"), "Drag to zoom, double-click to see all."),
    data.signals.map(row),
  ),
  tip,
);
main.querySelectorAll(".checks").forEach((it) => (it.style.gridTemplateColumns = "repeat(auto-fit, minmax(min(340px, 100%), 1fr))"));
addEventListener("resize", redraw);
redraw();
