// One stop: its cause, the ground from above, and the cameras' frames.

// The footprint at steps along a command's arc, until its fastest point has gone `metres`.
function sweep(footprint, { command: [x, y, turn], metres }) {
  const STEPS = 40;
  const speed = Math.max(...footprint.map(([px, py]) => Math.hypot(x - turn * py, y + turn * px)));
  if (!(speed > 0 && metres > 0)) return [];
  return Array.from({ length: STEPS + 1 }, (_, step) => {
    const time = (metres / speed) * (step / STEPS);
    const [sin, cos] = [Math.sin(turn * time), Math.cos(turn * time)];
    const [along, across] = Math.abs(turn) < 1e-6 ? [time, 0] : [sin / turn, (1 - cos) / turn];
    const [dx, dy] = [x * along - y * across, x * across + y * along];
    return footprint.map(([px, py]) => [dx + px * cos - py * sin, dy + px * sin + py * cos]);
  });
}

function drawTop(canvas, { footprint, drawings, zone, reach, returns }) {
  const [pen, size] = [penOf(canvas), canvas.clientWidth];
  const scale = size / 2 / reach;
  const place = ([x, y]) => [size / 2 - y * scale, size / 2 - x * scale];
  const trace = (shapes) => {
    pen.beginPath();
    for (const shape of shapes) {
      shape.forEach((point, index) => pen[index ? "lineTo" : "moveTo"](...place(point)));
      pen.closePath();
    }
  };
  const fill = (tone, globalAlpha) => Object.assign(pen, { fillStyle: colour(tone), globalAlpha }).fill();
  const stroke = (tone, lineWidth) => Object.assign(pen, { strokeStyle: colour(tone), lineWidth, globalAlpha: 1 }).stroke();
  // The envelope draws an outline as the two ends of each edge.
  const edges = (ends = []) => ends.flatMap((end, index) => (index % 2 ? [[ends[index - 1], end]] : []));
  const outline = drawings.footprint ? edges(drawings.footprint).map(([start]) => start) : footprint;

  trace(ticks([-reach, reach], 10).flatMap((at) => [[[at, -reach], [at, reach]], [[-reach, at], [reach, at]]]));
  stroke("idle", 0.5);
  trace(zone ? sweep(outline, zone) : []);
  fill("slow", 0.55);
  trace(edges(drawings.zones));
  stroke("allowed", 1);
  trace([outline]);
  fill("run", 1);
  stroke("ok", 1.5);
  const nose = Math.min(0.5 * Math.max(...outline.map(([x]) => x)), 9 / scale);
  trace([[[nose, 0], [-nose / 2, nose / 1.5], [-nose / 2, -nose / 1.5]]]);
  fill("ok", 1);
  for (const [numbers, tone] of [[returns[1], "starting"], [returns[0], "ink"]]) {
    pen.fillStyle = colour(tone);
    for (let index = 0; index < numbers.length; index += 2) {
      const [left, top] = place([numbers[index] / 100, numbers[index + 1] / 100]);
      pen.fillRect(left - 1, top - 1, 2, 2);
    }
  }
  for (const point of drawings.limiting_point ?? []) {
    pen.beginPath();
    pen.arc(...place(point), 6, 0, 2 * Math.PI);
    stroke("bad", 2.5);
  }
}

function frame({ topic, age, jpeg }) {
  const image = jpeg && Object.assign(make("img"), { src: `data:image/jpeg;base64,${jpeg}`, alt: topic });
  const state = age == null ? "no frame yet" : jpeg ? `${seconds(age)} old` : "cannot be read";
  return make("figure", image, make("figcaption", `${topic}: ${state}`));
}

function showScene(holder, stop, scene) {
  const pad = Math.max(3, (stop.end_s - stop.start_s) / 2);
  const closer = button("Zoom the timeline to it", () => zoom(stop.start_s - pad, stop.end_s + pad));
  const when = ` ${stop.start_s.toFixed(2)} to ${seconds(stop.end_s)}${stop.latched ? ", latched" : ""}`;
  holder.replaceChildren(make("h3", badge(stop.kind), when, closer), make("p.cause", stop.cause));
  if (!scene) return;
  const [commanded, , measured] = scene.speeds.map(figure);
  const [canvas, grid] = [make("canvas"), figure(roundStep(2 * scene.reach, 10))];
  const keys = [
    key("run", "footprint"),
    scene.zone && key("slow", "stopping zone"),
    scene.drawings.zones?.length > 0 && key("allowed", "zones"),
    key("ink", "returns"),
    scene.returns[1].length > 0 && key("starting", "low or overhead"),
    scene.drawings.limiting_point?.length > 0 && key("bad", "limiting point"),
  ];
  const others = scene.failing.filter((text) => !text.endsWith(stop.cause));
  holder.append(make(
    "div",
    make("p.hint", `At ${seconds(scene.time)}: commanded ${commanded} m/s, measured ${measured} m/s.`,
      scene.zone && ` The command needs ${figure(scene.zone.metres)} m of free path.`),
    make("div.views",
      make("figure.top", canvas, make("figcaption", keys.map((it) => [it, " "]), `Forward is up, and a square is ${grid} m.`)),
      scene.frames.length > 0 && make("div.frames", scene.frames.map(frame))),
    scene.bare && make("p.hint", "The page has no room for more frames and returns; replay this part with --from and --to."),
    others.length > 0 && fold(`${plural(others.length, "other check")} not ok then`, list(others)),
  ));
  drawTop(canvas, scene);
}
