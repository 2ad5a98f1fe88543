// Plots over time. They share one range, which a drag narrows and a double click restores.

const MARGIN = 64;
const first = run.from_s ?? 0;
const whole = [first, first + Math.max(run.duration_s, 0.1)];
const view = { range: whole, drag: null, mark: null, plots: [] };
const tip = Object.assign(make("div"), { id: "tip", hidden: true });
const styles = getComputedStyle(document.documentElement);
const colour = (name) => styles.getPropertyValue(`--${name}`);
const figure = (value) => (Number.isFinite(value) ? `${Number(value.toPrecision(3))}` : "–");

// The least and the greatest value of a series between two times; NaN where it has none.
function extremes(series, from, to) {
  const unpack = (runs) => runs.flatMap((it) => (Array.isArray(it) ? Array(it[1]).fill(it[0] ?? NaN) : (it ?? NaN)));
  const [lows, highs] = (series.bins ??= [unpack(series.low), unpack(series.high ?? series.low)]);
  const bin = (time) => Math.floor((time - data.trace.start) / series.step);
  let [low, high] = [NaN, NaN];
  for (let index = Math.max(0, bin(from)); index <= Math.min(bin(to), lows.length - 1); index++) {
    if (Number.isNaN(lows[index])) continue;
    if (!(low <= lows[index])) low = lows[index];
    if (!(high >= highs[index])) high = highs[index];
  }
  return [low, high];
}

// A round step that divides a span into about `count`.
function roundStep(size, count) {
  const power = 10 ** Math.floor(Math.log10(size / count));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step * count >= size);
}

function ticks([from, to], count) {
  const step = roundStep(to - from, count);
  const start = Math.ceil(from / step);
  const length = Math.floor(to / step) - start + 1;
  return Array.from({ length }, (_, index) => Number(((start + index) * step).toPrecision(10)));
}

// A canvas's pen, in the page's pixels.
function penOf(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((it) => it * devicePixelRatio);
  Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle" });
}

function zoom(from, to) {
  view.range = [Math.max(from, whole[0]), Math.min(to, whole[1])];
  if (!(view.range[1] - view.range[0] > 0.01)) view.range = whole;
  redraw();
}

function redraw() {
  for (const draw of view.plots) draw();
}

// `paint` draws it, and `describe` gives the tip's lines for a span of time.
function plot(height, paint, describe) {
  const canvas = make("canvas.plot");
  canvas.style.height = `${height}px`;
  const pixel = () => (view.range[1] - view.range[0]) / (canvas.clientWidth - MARGIN);
  const timeAt = (x) => view.range[0] + (x - MARGIN) * pixel();
  const draw = () => {
    if (!canvas.checkVisibility()) return;
    const [pen, width, size] = [penOf(canvas), canvas.clientWidth, pixel()];
    const x = (time) => Math.min(width, Math.max(MARGIN, MARGIN + (time - view.range[0]) / size));
    const start = (column) => view.range[0] + column * size;
    const sheet = {
      pen, width, height, x,
      columns: (series) => Array.from({ length: width - MARGIN }, (_, at) => extremes(series, start(at), start(at + 1))),
      band(from, to, tone, alpha = 1) {
        if (to < view.range[0] || from > view.range[1]) return;
        Object.assign(pen, { fillStyle: colour(tone), globalAlpha: alpha });
        pen.fillRect(x(from), 0, Math.max(x(to) - x(from), 1.5), height);
        pen.globalAlpha = 1;
      },
      write(text, left, top, textAlign = "right") {
        Object.assign(pen, { fillStyle: colour("soft"), textAlign }).fillText(text, left, top);
      },
    };
    paint(sheet);
    if (view.mark != null) sheet.band(view.mark, view.mark, "ink", 0.7);
    if (view.drag?.canvas === canvas) sheet.band(...view.drag.span, "allowed", 0.2);
  };
  canvas.onpointerdown = (event) => {
    const start = timeAt(event.offsetX);
    view.drag = { canvas, start, span: [start, start] };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const time = timeAt(event.offsetX);
    if (view.drag) {
      view.drag.span = [Math.min(view.drag.start, time), Math.max(view.drag.start, time)];
      draw();
    }
    tip.hidden = event.offsetX < MARGIN;
    tip.textContent = [seconds(time), ...describe(time, time + pixel())].join("\n");
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${event.clientY + 14}px`;
  };
  canvas.onpointerup = () => {
    const [from, to] = view.drag?.span ?? [];
    view.drag = null;
    if (to - from > 4 * pixel()) zoom(from, to);
    else if (from != null) view.onclick(from, 4 * pixel());
    draw();
  };
  canvas.onpointercancel = () => (view.drag = null);
  canvas.onpointerleave = () => (tip.hidden = true);
  canvas.ondblclick = () => zoom(...whole);
  view.plots.push(draw);
  return canvas;
}

// Colours each column for the highest value of a series, which indexes `tones`.
function shade({ pen, columns }, series, tones, height, globalAlpha) {
  const fills = tones.map((tone) => tone && colour(tone));
  const ranks = columns(series).map(([, high]) => high);
  pen.globalAlpha = globalAlpha;
  for (let start = 0, end = 1; start < ranks.length; end++) {
    if (ranks[end] === ranks[start]) continue;
    if (fills[ranks[start]]) Object.assign(pen, { fillStyle: fills[ranks[start]] }).fillRect(MARGIN + start, 0, end - start, height);
    start = end;
  }
  pen.globalAlpha = 1;
}

// A row of spans, each `{from, to, tone, text}`.
function lane(name, spans) {
  const paint = (sheet) => {
    sheet.band(...whole, "paper");
    for (const { from, to, tone } of spans) sheet.band(from, to, tone);
    sheet.write(name, MARGIN - 8, 7);
  };
  const describe = (from, to) => spans.filter((it) => it.from <= to && from <= it.to).slice(0, 3).map((it) => it.text);
  const canvas = plot(14, paint, describe);
  canvas.style.marginBottom = "3px";
  return canvas;
}

// Lines, each `{series, name, tone, width, dash}`, over a series that `shade` draws.
function chart(height, lines, unit, backdrop, tones, words) {
  const bottom = height - 18;
  const paint = (sheet) => {
    const { pen, width, x, columns, write } = sheet;
    shade(sheet, backdrop, tones, bottom, 0.2);
    const drawn = lines.map((line) => columns(line.series));
    const values = drawn.flat(2).filter(Number.isFinite);
    const low = values.reduce((a, b) => Math.min(a, b), 0);
    const most = values.reduce((a, b) => Math.max(a, b), 0);
    const high = most > low ? most + 0.08 * (most - low) : low + 1;
    const y = (value) => bottom - ((value - low) / (high - low)) * (bottom - 6);
    for (const value of ticks([low, high], height / 36)) {
      write(`${value}${unit}`, MARGIN - 8, y(value));
      Object.assign(pen, { fillStyle: colour("line") }).fillRect(MARGIN, y(value), width, 1);
    }
    for (const time of ticks(view.range, width / 80)) {
      write(`${time} s`, x(time), height - 7, x(time) > width - 25 ? "right" : "center");
    }
    lines.forEach(({ tone, width = 1.5, dash = [] }, index) => {
      pen.beginPath();
      drawn[index].forEach(([least, greatest], at, all) => {
        if (Number.isNaN(least)) return;
        if (!Number.isFinite(all[at - 1]?.[0])) pen.moveTo(MARGIN + at - 1, y(least));
        pen.lineTo(MARGIN + at, y(least));
        pen.lineTo(MARGIN + at, y(greatest));
      });
      pen.setLineDash(dash);
      Object.assign(pen, { strokeStyle: colour(tone), lineWidth: width, lineJoin: "round" }).stroke();
    });
  };
  const describe = (from, to) => [
    words[extremes(backdrop, from, to)[1]] ?? "not evaluated",
    ...lines.map(({ name, series }) => `${name} ${[...new Set(extremes(series, from, to).map(figure))].join(" to ")}${unit}`),
  ];
  return plot(height, paint, describe);
}
