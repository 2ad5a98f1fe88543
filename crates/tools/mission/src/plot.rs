//! An answer as two SVG pictures, in the colours of the replay's report.

use glam::DVec2;

use crate::{Answer, Mission};

const SIZE: DVec2 = DVec2::new(720.0, 400.0);
/// The corners of the plotted area, in pixels: bottom left, and top right.
const AREA: [DVec2; 2] = [DVec2::new(60.0, 358.0), DVec2::new(700.0, 56.0)];
const STYLE: &str = "text{font:12px system-ui,sans-serif;fill:#5b6675;stroke:none}\
    path,ellipse{fill:none;stroke-linejoin:round}.title{font-size:15px;fill:#1d2530}\
    .grid{stroke:#dde2e8}.mean{stroke:#1f6fd0;stroke-width:2}.run{stroke:#8b95a1;stroke-opacity:.5}\
    .share{stroke:#1d2530}.band{fill:#8b95a1;fill-opacity:.3}.risk{stroke:#c9352b;stroke-width:1.5}\
    .goal{stroke:#2e7d45;stroke-width:1.5}.required{stroke:#2e7d45;stroke-dasharray:5 4}\
    .spread{stroke:#1f6fd0;fill:#1f6fd0;fill-opacity:.08}.corridor{fill:#e3f1e6}\
    .obstacle{fill:#e07b1a}.reach{stroke:#e07b1a;stroke-dasharray:3 3}\
    .region{stroke:#8a3fb0;stroke-dasharray:5 4}";
/// A normal distribution in the plane has 95% within this many standard deviations.
const NEARLY_ALL: f64 = 2.4477;
const ELLIPSES: f64 = 24.0;

/// The probability against time.
pub fn probability(answer: &Answer) -> String {
    let end = answer.steps.last().map_or(0.0, |last| last.time_s).max(1e-3);
    let mut sheet = Sheet::new(
        "Probability of success against time, in seconds",
        [DVec2::ZERO, DVec2::new(end, 1.0)],
    );
    sheet.grid();
    let curve = |value: &dyn Fn(usize) -> f64| -> Vec<DVec2> {
        answer
            .steps
            .iter()
            .enumerate()
            .map(|(step, it)| DVec2::new(it.time_s, value(step)))
            .collect()
    };
    if let Some(check) = &answer.monte_carlo {
        let [low, high] = [0, 1].map(|side| curve(&|step| check.interval(step)[side]));
        sheet.line("band", "99% confidence", low.into_iter().chain(high.into_iter().rev()));
        sheet.line("share", "Monte Carlo", curve(&|step| check.share(step)));
    }
    sheet.line("required", "required", [0.0, end].map(|time| DVec2::new(time, answer.required)));
    if answer.steps.iter().any(|moment| moment.risk > 0.0) {
        sheet.line("risk", "risk", curve(&|step| answer.steps[step].risk));
    }
    sheet.line("mean", "predicted", curve(&|step| answer.steps[step].probability));
    sheet.finish()
}

/// The path from above, with its uncertainty, until the step that the verdict rests on.
pub fn path(mission: &Mission, answer: &Answer) -> String {
    let (field, moments) = (&mission.field, &answer.steps[..=answer.deciding_step()]);
    let goal = [field.goal - field.within, field.goal + field.within];
    let region = mission.region.map(|corners| corners.map(DVec2::from));
    let spreads = moments.iter().map(|it| {
        (it.mean.into(), NEARLY_ALL * it.covariance[0].max(it.covariance[2]).max(0.0).sqrt())
    });
    let discs = spreads.chain(field.obstacles.iter().map(|it| (it.centre, it.reach)));
    let discs = discs.chain(
        field.legs.iter().flat_map(|it| [it.from, it.to].map(|end| (end, field.half_width))),
    );
    let points = discs.flat_map(|(centre, radius)| [centre - radius, centre + radius]);
    let points = points.chain(goal).chain(region.into_iter().flatten());
    let [low, high] = points.fold(goal, |[low, high], point| [low.min(point), high.max(point)]);
    let shape = (AREA[1] - AREA[0]).abs();
    let half = shape * ((high - low) / shape).max_element() * 0.54;
    let mut sheet =
        Sheet::new("The path from above", [-half, half].map(|side| low.midpoint(high) + side));

    for leg in &field.legs {
        let along = leg.way() * field.half_width;
        let (back, front, across) = (leg.from - along, leg.to + along, along.perp());
        sheet.line(
            "corridor",
            "corridor",
            [back - across, front - across, front + across, back + across],
        );
    }
    sheet.grid();
    for obstacle in &field.obstacles {
        sheet.ellipse("obstacle", "obstacle", obstacle.centre, [obstacle.radius; 2], 0.0);
        sheet.ellipse("reach", "kept clear", obstacle.centre, [obstacle.reach; 2], 0.0);
    }
    for run in answer.monte_carlo.iter().flat_map(|check| &check.paths) {
        let len = if answer.monte_carlo.as_ref().is_some_and(|it| it.simulated) {
            run.len()
        } else {
            moments.len()
        };
        sheet.line("run", "runs", run[..len].iter().copied());
    }
    let mut last = DVec2::INFINITY;
    for (step, moment) in moments.iter().enumerate() {
        let (mean, [xx, xy, yy]) = (DVec2::from(moment.mean), moment.covariance);
        if mean.distance(last) > half.x * 2.0 / ELLIPSES || step + 1 == moments.len() {
            let skew = DVec2::new((xx - yy) / 2.0, xy);
            let variances =
                [1.0, -1.0].map(|sign| ((xx + yy) / 2.0 + sign * skew.length()).max(0.0));
            let radii = variances.map(|variance| NEARLY_ALL * variance.sqrt());
            sheet.ellipse("spread", "95%", mean, radii, skew.to_angle() / 2.0);
            last = mean;
        }
    }
    sheet.line("mean", "expected", moments.iter().map(|moment| moment.mean.into()));
    for (name, [a, b]) in region.map(|it| ("region", it)).into_iter().chain([("goal", goal)]) {
        sheet.line(name, name, [a, a.with_x(b.x), b, b.with_x(a.x), a]);
    }
    sheet.finish()
}

struct Sheet {
    /// The values at the corners of the area.
    range: [DVec2; 2],
    body: String,
    /// The classes that were drawn, and their labels.
    legend: Vec<(&'static str, &'static str)>,
}

impl Sheet {
    fn new(title: &str, range: [DVec2; 2]) -> Self {
        let body = format!("<text class='title' x='{}' y='22'>{title}</text>\n", AREA[0].x);
        Self { range, body, legend: Vec::new() }
    }

    fn scale(&self) -> DVec2 {
        (AREA[1] - AREA[0]) / (self.range[1] - self.range[0])
    }

    fn pixel(&self, point: DVec2) -> DVec2 {
        AREA[0] + (point - self.range[0]) * self.scale()
    }

    fn grid(&mut self) {
        let ([low, high], [DVec2 { x: left, y: bottom }, DVec2 { x: right, y: top }]) =
            (self.range, AREA);
        for (value, label) in ticks(low.x, high.x, 10.0) {
            let (x, y) = (self.pixel(DVec2::splat(value)).x, bottom + 18.0);
            self.body += &format!("<path class='grid' d='M{x:.1} {bottom}V{top}'/>");
            self.body += &format!("<text x='{x:.1}' y='{y}' text-anchor='middle'>{label}</text>\n");
        }
        for (value, label) in ticks(low.y, high.y, 6.0) {
            let (x, y) = (left - 6.0, self.pixel(DVec2::splat(value)).y);
            self.body += &format!("<path class='grid' d='M{left} {y:.1}H{right}'/>");
            self.body +=
                &format!("<text x='{x}' y='{y:.1}' dy='4' text-anchor='end'>{label}</text>\n");
        }
    }

    fn line(
        &mut self,
        class: &'static str,
        label: &'static str,
        points: impl IntoIterator<Item = DVec2>,
    ) {
        let pixels = points.into_iter().map(|point| self.pixel(point));
        let mut pixels: Vec<_> = pixels.map(|at| format!("{:.1} {:.1}", at.x, at.y)).collect();
        pixels.dedup();
        self.add(class, label, &format!("path d='M{}'", pixels.join(" ")));
    }

    fn ellipse(
        &mut self,
        class: &'static str,
        label: &'static str,
        at: DVec2,
        radii: [f64; 2],
        angle: f64,
    ) {
        let (DVec2 { x, y }, [a, b]) =
            (self.pixel(at), radii.map(|radius| radius * self.scale().x));
        let place = format!("translate({x:.1} {y:.1}) rotate({:.1})", -angle.to_degrees());
        self.add(class, label, &format!("ellipse rx='{a:.1}' ry='{b:.1}' transform='{place}'"));
    }

    fn add(&mut self, class: &'static str, label: &'static str, element: &str) {
        self.body += &format!("<{element} class='{class}'/>\n");
        if !self.legend.contains(&(class, label)) {
            self.legend.push((class, label));
        }
    }

    fn finish(self) -> String {
        let (mut body, mut x) = (self.body, AREA[0].x);
        for (class, label) in self.legend.into_iter().rev() {
            body += &format!("<path class='{class}' d='M{x} 35h10v10h-10z'/>");
            body += &format!("<text x='{}' y='44'>{label}</text>\n", x + 15.0);
            x += 30.0 + 6.5 * label.len() as f64;
        }
        let DVec2 { x: width, y: height } = SIZE;
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' \
            viewBox='0 0 {width} {height}'>\n<style>{STYLE}</style>\n\
            <rect width='100%' height='100%' fill='#fff'/>\n{body}</svg>\n"
        )
    }
}

/// At most about `count` round values in a range, with their labels.
fn ticks(low: f64, high: f64, count: f64) -> impl Iterator<Item = (f64, String)> {
    let least = (high - low) / count;
    let power = 10f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|&it| it >= least);
    let step = step.unwrap_or(10.0 * power);
    let digits = (-step.log10().floor()).max(0.0) as usize;
    let values = (0..=count as usize).map(move |at| ((low / step).ceil() + at as f64) * step);
    values.filter(move |&it| it <= high + step * 1e-6).map(move |it| (it, format!("{it:.digits$}")))
}
