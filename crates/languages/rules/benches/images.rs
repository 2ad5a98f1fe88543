//! Our half of `scripts/bench-images`, which takes turns between this process and OpenCV.
//!
//! Each line on stdin asks for one pass over a file of raw frames, as tab-separated fields:
//! the rule file (or `default`), the frames' file, encoding, width, height and row step. The answer
//! is a line for each frame, with its microseconds and `rule=value` pairs, and then an empty line.

use std::error::Error;
use std::time::Instant;
use std::{env, fs, io};

use safety_rules::{Evaluator, Program};
use safety_vision::Picture;

fn main() -> Result<(), Box<dyn Error>> {
    if !env::args().any(|argument| argument == "--serve") {
        println!("Run scripts/bench-images, which drives this benchmark.");
        return Ok(());
    }
    io::stdin().lines().try_for_each(|request| serve(&request?))
}

#[expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]
fn serve(request: &str) -> Result<(), Box<dyn Error>> {
    let fields: Vec<_> = request.split('\t').collect();
    let [rules, frames, encoding, width, height, step] = fields[..] else {
        return Err(format!("not a request: {request:?}").into());
    };
    let program = match rules {
        "default" => Program::builtin(),
        file => Program::compile(file, &fs::read_to_string(file)?)?,
    };
    let (width, height, step) = (width.parse()?, height.parse()?, step.parse()?);
    let data = fs::read(frames)?;
    let frames = data.chunks(step as usize * height as usize);
    let pictures = frames.map(|frame| Picture::new(width, height, step, encoding, false, frame));
    let pictures = pictures.collect::<Result<Vec<_>, _>>()?;

    let mut evaluator = Evaluator::new(&program);
    // As on OpenCV's side, an untimed pass sizes the buffers and supplies a previous frame.
    for &picture in &pictures {
        evaluator.run(picture, None);
    }
    let mut answer = String::new();
    for &picture in &pictures {
        let start = Instant::now();
        let verdicts = evaluator.run(picture, None);
        answer += &(start.elapsed().as_secs_f64() * 1e6).to_string();
        answer
            .extend(verdicts.iter().map(|verdict| format!(" {}={}", verdict.name, verdict.value)));
        answer.push('\n');
    }
    println!("{answer}");
    Ok(())
}
