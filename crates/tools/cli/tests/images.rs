//! `safety images`, as a user runs it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use image::{DynamicImage, GrayImage, Luma, imageops};
use serde_json::{Value, json};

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
    view(0).into()
}

/// Blocks of all tones, from `left` pixels on.
fn view(left: u32) -> GrayImage {
    GrayImage::from_fn(160, 120, |x, y| {
        let block = (x + left) / 6 * 1000 + y / 6;
        Luma([(block.pow(2).wrapping_mul(0x9e37_79b9) >> 24) as u8])
    })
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
    assert_eq!(names, ["CH", "FB", "BN", "FR", "CA", "size", "input_rate", "deadline"]);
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
    assert!(found.len() > 100 && bad == 0);
    assert!(!column(&found, "/level").contains(&"warn"));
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
            ("defocus", imageops::fast_blur(&frame, frame.width() as f32 / 160.0)),
            ("bright", toned(&|_, tone| tone.saturating_mul(16))),
            ("half", toned(&|x, tone| if x < frame.width() / 2 { 90 } else { tone })),
        ];
        for (name, picture) in faults {
            picture.save(folder.path().join(format!("{index}-{name}.pgm"))).unwrap();
        }
    }
    let faulty = frames(folder.path(), &[".", "--stills"], 0);
    println!("{} faults were injected", faulty.len());
    for frame in faulty {
        // Where some of the scene is left, a warning will do.
        let is = |fault: &str| frame["file"].as_str().unwrap().contains(fault);
        let warns =
            ["-half", "-defocus", "-bright"].into_iter().any(is) && frame["level"] == "warn";
        assert!(warns || frame["level"] == "bad", "{frame}");
    }
}

#[test]
fn recorded_pairs_pass_rectified_or_not_and_fail_once_frozen_or_shifted() {
    let Some(shared) = shared() else { return };
    let at = shared.join("data/frames");
    for [left, right] in
        [["euroc-static/cam0", "euroc-static/cam1"], ["kitti-seq2/image_l", "kitti-seq2/image_r"]]
    {
        assert!(
            column(&frames(&at, &[left, "--right", right], 0), "/level")
                .iter()
                .all(|&level| level == "ok")
        );
    }
    let folder = tempfile::tempdir().unwrap();
    let right = image::open(at.join("kitti-seq1/image_r/000000.png")).unwrap();
    let mut shifted = right.clone();
    imageops::replace(&mut shifted, &right, 0, 3);
    let file = folder.path().join("shifted.pgm");
    shifted.save(&file).unwrap();
    let left = [0, 1, 2].map(|index| format!("kitti-seq1/image_l/00000{index}.png"));
    let arguments =
        [&*left[0], &left[1], &left[2], "--right"].into_iter().chain([file.to_str().unwrap(); 3]);
    let found = frames(&at, &arguments.collect::<Vec<_>>(), 0);
    assert_eq!(found[0]["rules"]["misaligned"]["level"], "warn");
    assert_eq!(column(&found[2..], "/rules/frozen/eye"), ["right"]);
}

#[test]
fn twelve_bits_in_a_file_are_recognised_unless_the_depth_is_given() {
    let folder = tempfile::tempdir().unwrap();
    let mut deep = scene().to_luma16();
    deep.pixels_mut().for_each(|Luma([sample])| *sample >>= 4);
    deep.save(folder.path().join("deep.png")).unwrap();
    assert_eq!(column(&frames(folder.path(), &["."], 0), "/level"), ["ok"]);
    assert!(String::from_utf8_lossy(&images(folder.path(), &["."]).stderr).contains("12 bits"));
    assert_eq!(
        column(&frames(folder.path(), &[".", "--bits", "16"], 0), "/rules/black/level"),
        ["bad"]
    );
}

#[test]
fn calibration_learns_a_dim_site_and_a_haze_that_the_default_rules_get_wrong() {
    let folder = tempfile::tempdir().unwrap();
    let at = folder.path();
    for (name, least, divisor) in [("dim", 0, 10), ("haze", 100, 3)] {
        fs::create_dir(at.join(name)).unwrap();
        for index in 0..10 {
            let mut frame = view(index * 12);
            frame.pixels_mut().for_each(|Luma([sample])| *sample = least + *sample / divisor);
            frame.save(at.join(format!("{name}/{index}.pgm"))).unwrap();
        }
    }
    let calibrate = || {
        let arguments = "calibrate images --healthy dim --faulty haze -o fit --json".split(' ');
        Command::new(env!("CARGO_BIN_EXE_safety")).current_dir(at).args(arguments).output().unwrap()
    };
    let result: Value = serde_json::from_slice(&calibrate().stdout).unwrap();
    assert_eq!(result["left_out"], json!({"healthy": 3, "faulty": 3}));
    assert_eq!(
        result["before"],
        json!({"false_alarms": 3, "missed": 3, "precision": 0.0, "recall": 0.0})
    );
    assert_eq!(
        result["after"],
        json!({"false_alarms": 0, "missed": 0, "precision": 1.0, "recall": 1.0})
    );
    let fitted = |folder| frames(at, &[folder, "--rules", "fit/camera.visal"], 0);
    assert_eq!(column(&fitted("dim"), "/level"), ["ok"; 10]);
    assert!(!column(&fitted("haze"), "/level").contains(&"ok"));
    assert_eq!(calibrate().status.code(), Some(2), "the first result is kept");
}
