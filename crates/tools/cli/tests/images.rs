//! `safety images`, as a user runs it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use image::{DynamicImage, GrayImage, Luma, imageops};
use serde_json::Value;

fn images(folder: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_safety"));
    command.current_dir(folder).arg("images").args(arguments).output().unwrap()
}

fn frames(folder: &Path, arguments: &[&str], status: i32) -> Vec<Value> {
    let output = images(folder, &[arguments, &["--json"]].concat());
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["frames"].as_array().unwrap().clone()
}

fn column<'a>(frames: &'a [Value], pointer: &str) -> Vec<&'a str> {
    frames.iter().map(|frame| frame.pointer(pointer).unwrap().as_str().unwrap()).collect()
}

fn scene() -> DynamicImage {
    GrayImage::from_fn(160, 120, |x, y| Luma([((x / 5).pow(2) * 37 + (y / 3).pow(3) * 11) as u8]))
        .into()
}

fn shared() -> Option<PathBuf> {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared");
    let found = shared.join("data/frames").is_dir();
    if !found {
        println!("skipped: ../shared is absent");
    }
    found.then_some(shared)
}

#[test]
fn folders_are_searched_in_name_order_and_each_is_a_sequence() {
    let folder = tempfile::tempdir().unwrap();
    let at = folder.path();
    fs::create_dir_all(at.join("in/more")).unwrap();
    scene().to_rgba8().save(at.join("in/c.png")).unwrap();
    scene().to_luma16().save(at.join("in/b.PNG")).unwrap();
    scene().to_rgb16().save(at.join("in/a.tiff")).unwrap();
    scene().save(at.join("in/more/a.JPG")).unwrap();
    fs::write(at.join("in/notes.txt"), "not a picture").unwrap();
    fs::write(at.join("in/._c.png"), "nor is this").unwrap();

    let found = frames(at, &["in"], 0);
    assert_eq!(column(&found, "/file"), ["in/a.tiff", "in/b.PNG", "in/c.png", "in/more/a.JPG"]);
    assert_eq!(column(&found, "/rules/frozen/level"), ["unchecked", "ok", "bad", "unchecked"]);
    assert_eq!(column(&found, "/level"), ["ok", "ok", "bad", "ok"]);
    assert!(found[0]["rules_us"].as_u64().unwrap() > 0);
    assert_eq!(column(&frames(at, &["in", "--stills"], 0), "/level"), ["ok"; 4]);

    let table = String::from_utf8(images(at, &["in"]).stdout).unwrap();
    assert!(
        table.contains("2 bad") && table.ends_with("4 frames: 3 ok, 0 warn, 1 bad\n"),
        "{table}"
    );
}

#[test]
fn bad_input_is_named_and_loses_no_other_result() {
    let folder = tempfile::tempdir().unwrap();
    let at = folder.path();
    scene().save(at.join("good.png")).unwrap();
    fs::write(at.join("cut.png"), &fs::read(at.join("good.png")).unwrap()[..90]).unwrap();
    fs::write(at.join("my.visal"), "input Camera c;\nImage m = lumma(c.image);").unwrap();
    fs::create_dir(at.join("empty")).unwrap();

    assert_eq!(column(&frames(at, &["."], 2), "/file"), ["./good.png"]);
    let cases: [(&[&str], &str); 5] = [
        (&["."], "cut.png"),
        (&["absent.png"], "absent.png"),
        (&["empty"], "empty holds no"),
        (&["good.png", "--rules", "absent.visal"], "absent.visal"),
        (&["good.png", "--rules", "my.visal"], "my.visal:2:11"),
    ];
    for (arguments, named) in cases {
        let output = images(at, arguments);
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(named), "{output:?}");
    }
}

#[test]
fn the_papers_rules_run_as_they_stand() {
    let Some(shared) = shared() else { return };
    let run = |path| frames(&shared, &[path, "--rules", "papers/visal-fig2.visal"], 0);
    let found = run("data/frames/euroc-static/cam0");
    let names: Vec<_> = found[0]["rules"].as_object().unwrap().keys().collect();
    assert_eq!(names, ["CH", "FB", "BN", "FR", "CA", "size"]);
    assert_eq!(found[0]["rules"]["CH"]["level"], "unchecked");
    assert!(found[1]["rules"]["CH"]["value"].as_f64().unwrap() > 0.0);
    assert_eq!(found[0]["rules"]["size"]["level"], "ok");
    assert_eq!(run("data/frames/lund-street/01.jpg")[0]["rules"]["size"]["level"], "warn");
}

#[test]
fn the_default_rules_pass_recorded_frames_and_fail_them_once_covered() {
    let Some(shared) = shared() else { return };
    let found = frames(&shared, &["data/frames"], 0);
    let bad = column(&found, "/level").into_iter().filter(|&level| level == "bad").count();
    println!("{bad} of {} recorded frames are bad", found.len());
    assert!(found.len() > 100 && bad * 100 <= found.len());
    assert!(!column(&found, "/rules/frozen/level").contains(&"bad"));

    let folder = tempfile::tempdir().unwrap();
    for (index, file) in column(&found, "/file").into_iter().enumerate().step_by(8) {
        let frame = image::open(shared.join(file)).unwrap().thumbnail(640, 640).into_luma8();
        let toned = |tone: &dyn Fn(u32, u8) -> u8| {
            GrayImage::from_fn(frame.width(), frame.height(), |x, y| {
                Luma([tone(x, frame[(x, y)][0])])
            })
        };
        let faults = [
            ("black", toned(&|_, tone| tone / 32)),
            ("white", toned(&|_, tone| 248 + tone / 32)),
            ("cloth", imageops::fast_blur(&frame, 20.0)),
            ("half", toned(&|x, tone| if x < frame.width() / 2 { 90 } else { tone })),
        ];
        for (name, picture) in faults {
            picture.save(folder.path().join(format!("{index}-{name}.pgm"))).unwrap();
        }
    }
    let faulty = frames(folder.path(), &[".", "--stills"], 0);
    println!("{} faults were injected", faulty.len());
    for frame in faulty {
        // A light cover over one side looks like a wall.
        let half = frame["file"].as_str().unwrap().ends_with("-half.pgm");
        assert_eq!(frame["level"], if half { "warn" } else { "bad" }, "{frame}");
    }
}
