//! Our half of `scripts/bench-images`, which takes turns between this process and OpenCV.
//!
//! Each line on stdin asks for one pass over a file of raw frames, as tab-separated fields: what to
//! run, the frames' file, encoding, width, height and row step. What to run is a rule file,
//! `kernels`, or `default` for the built-in rules on frames that are left and right in turn. The
//! answer is a line for each frame, with its microseconds and `rule=value` pairs, and an empty line.

use std::error::Error;
use std::time::Instant;
use std::{env, fs, io};

use safety_rules::{Evaluator, Judge, Program, Rulebook};
use safety_vision::{Components, Gray, HighPass, Picture, Threshold, histogram};

fn main() -> Result<(), Box<dyn Error>> {
    if !env::args().any(|argument| argument == "--serve") {
        println!("Run scripts/bench-images, which drives this benchmark.");
        return Ok(());
    }
    io::stdin().lines().try_for_each(|request| serve(&request?))
}

fn serve(request: &str) -> Result<(), Box<dyn Error>> {
    let fields: Vec<_> = request.split('\t').collect();
    let [what, frames, encoding, width, height, step] = fields[..] else {
        return Err(format!("not a request: {request:?}").into());
    };
    let (width, height, step) = (width.parse()?, height.parse()?, step.parse()?);
    let data = fs::read(frames)?;
    let frames = data.chunks(step as usize * height as usize);
    let pictures = frames.map(|frame| Picture::new(width, height, step, encoding, false, frame));
    let pictures = pictures.collect::<Result<Vec<_>, _>>()?;

    if what == "default" {
        let mut judge = Judge::new(&Rulebook::new(None, None, true), true);
        pass(pictures.as_chunks().0, &[], |[left, right]| {
            judge.see(0, left);
            judge.see(1, right);
            judge.see_pair([None; 2]);
            []
        });
    } else if what == "kernels" {
        let mut kernels = Kernels::default();
        pass(&pictures, &FIVE, |picture| kernels.run(picture));
    } else {
        let program = Program::compile(what, &fs::read_to_string(what)?, |name| Err(name.into()))?;
        let mut evaluator = Evaluator::new(&program);
        pass(&pictures, &FIVE, |picture| {
            let verdicts = evaluator.run(picture, None);
            std::array::from_fn(|rule| verdicts[rule].value)
        });
    }
    Ok(())
}

#[expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]
fn pass<T: Copy, const N: usize>(
    frames: &[T],
    names: &[&str; N],
    mut run: impl FnMut(T) -> [f64; N],
) {
    // As on OpenCV's side, an untimed pass sizes the buffers and supplies a previous frame.
    frames.iter().for_each(|&frame| _ = run(frame));
    let mut answer = String::new();
    for &frame in frames {
        let start = Instant::now();
        let values = run(frame);
        answer += &(start.elapsed().as_secs_f64() * 1e6).to_string();
        answer.extend(names.iter().zip(values).map(|(name, value)| format!(" {name}={value}")));
        answer.push('\n');
    }
    println!("{answer}");
}

const FIVE: [&str; 5] = ["CH", "FB", "BN", "FR", "CA"];
const SAMPLES: u64 = 5000;

/// The five measurements with no rule file.
#[derive(Default)]
struct Kernels {
    grays: [Gray; 2],
    high_pass: HighPass,
    components: Components,
}

impl Kernels {
    fn run(&mut self, picture: Picture) -> [f64; 5] {
        self.grays.swap(0, 1);
        let ([gray, before], mut bins) = (&mut self.grays, [0; 16]);
        gray.set_luma(picture);
        histogram(gray, &mut bins);
        let energy = self.high_pass.measure(gray, 0.1);
        let blobs = [Threshold::Below(20), Threshold::Above(245)];
        let [dark, bright] = blobs.map(|side| self.components.measure(gray, side).largest);
        let (now, before, area) = (gray.pixels(), before.pixels(), gray.pixels().len() as f64);
        let places = (1..SAMPLES + 1).map(|index| {
            let z = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            ((((z ^ (z >> 31)) >> 32) * now.len() as u64) >> 32) as usize
        });
        let changed = places.filter(|&place| now.get(place) != before.get(place)).count();
        bins.sort_unstable();
        [
            changed as f64 / SAMPLES as f64,
            bins.iter().filter(|&&size| size > 100).count() as f64 / 16.0,
            f64::from(bins[15] - bins[0]) / area,
            energy.after / energy.before,
            f64::from(dark.max(bright)) / area,
        ]
    }
}
