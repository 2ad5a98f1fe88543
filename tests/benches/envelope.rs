//! Times a sweep from its bytes to each node's sealed report. docs/performance.md has the method.

#![expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]

#[path = "../suite/load.rs"]
mod load;

use std::time::Instant;

fn main() {
    println!(
        "scene {:>9} {:>12} {:>12} {:>12} {:>9}  verdict",
        "points", "envelope µs", "p99 µs", "monitor µs", "ns/point"
    );
    let only: Option<u32> = std::env::args().find_map(|argument| argument.parse().ok());
    let sizes = [(1, 1080, 20_000), (16, 1500, 3000), (128, 2048, 400), (256, 4096, 100)];
    for (hedges, (rings, columns, rounds)) in
        [false, true].into_iter().flat_map(|h| sizes.map(|size| (h, size)))
    {
        let points = rings * columns;
        if only.is_some_and(|only| only != points) {
            continue;
        }
        let mut load = load::Load::new(rings, columns, hedges);
        let mut times = [Vec::new(), Vec::new()];
        // The memory fills up during the first rounds.
        for round in -100..rounds {
            load.prepare();
            for (node, times) in times.iter_mut().enumerate() {
                let start = Instant::now();
                load.judge(node);
                times.extend((round >= 0).then(|| start.elapsed().as_secs_f64() * 1e6));
            }
        }
        times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
        let at = |node: usize, percent: usize| times[node][times[node].len() * percent / 100];
        let (envelope, slow, monitor) = (at(1, 50), at(1, 99), at(0, 50));
        let each = envelope * 1e3 / f64::from(points);
        let scene = if hedges { "lane " } else { "field" };
        println!(
            "{scene} {points:9} {envelope:12.1} {slow:12.1} {monitor:12.1} {each:9.1}  {}",
            load.verdict()
        );
    }
}
