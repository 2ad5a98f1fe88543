//! The files that the pages take a reader to have, such as `my_bag`.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Result, ensure};
use tempfile::{TempDir, tempdir};

use crate::common::ROOT;

/// Names, and the shell commands that make one of them as `$it`.
const RECIPES: [(&[&str], &str); 12] = [
    (&["robot.yaml", "my-robot.yaml"], r#"cp "$stock/robot.yaml" $it"#),
    (&["my_bag", ".ros"], r#"mkdir -p $it && cp "$root"/bags/lane-bag/* $it"#),
    (&["runs"], r#"mkdir $it && for n in 1 2; do cp -r "$root/bags/lane-bag" $it/$n; done"#),
    (&["monday", "tuesday"], r#"cp -r "$root/bags/lane-bag" $it.0 && safety replay $it.0 -o $it"#),
    (&["frames", "photos", "left", "right", "good_frames"], r#"cp -r "$stock/pictures" $it"#),
    (&["good_bag"], "record $it 'duration: 3, driver: [{forward: 1}]'"),
    (
        &["muddy_bag"],
        "record $it 'duration: 2, driver: [], faults: [{source: stereo, kind: blur, from: 0}]'",
    ),
    (&["stops_bag"], "record $it 'duration: 9, driver: [{forward: 1}, {from: 6}]'"),
    (&["my.visal"], r#"cp "$root/crates/languages/rules/src/default.visal" $it"#),
    (&["approach.zls"], r#"cp "$root/config/examples/$it" ."#),
    (&["nav2_params.yaml"], r#"cp "$root/crates/tools/evaluate/tests/replay/$it" ."#),
    (&["config"], r#"cp -r "$root/config" ."#),
];

/// Simulates a story in front of a wall, and keeps its bag.
const RECORD: &str = r#"record() {
  echo "{$2, world: [{wall: {start: [15, -20], end: [15, 20]}, height: 3}]}" > $1.yaml
  safety sim $1.yaml -c "$stock/robot.yaml" -o made && mv made/$1-bag $1
}"#;

/// Holds what the recipes share.
pub struct StandIns(TempDir);

impl StandIns {
    pub fn make() -> Self {
        let stock = tempdir().unwrap();
        fs::write(stock.path().join("robot.yaml"), safety_sim::demo::scenario().config.text())
            .unwrap();
        fs::create_dir(stock.path().join("pictures")).unwrap();
        for frame in 0..5 {
            let tone = |x: u32, y: u32| image::Luma([((x + frame) / 4 * 37 + y / 4 * 91) as u8]);
            let file = stock.path().join(format!("pictures/{frame}.png"));
            image::GrayImage::from_fn(160, 120, tone).save(file).unwrap();
        }
        Self(stock)
    }

    /// Makes each stand-in that the text names and the folder lacks.
    pub fn provide(&self, text: &str, folder: &Path) -> Result<()> {
        for word in text.split_whitespace() {
            let path = word.trim_start_matches("~/").trim_end_matches('/');
            let first = path.split('/').next().unwrap_or(path);
            let recipe = RECIPES.iter().find(|(names, _)| names.contains(&first));
            if let Some((_, recipe)) = recipe.filter(|_| !folder.join(first).exists()) {
                let made = self.shell(&format!("{RECORD}\nit={path}\n{recipe}"), folder);
                ensure!(made.status.success(), "cannot make {path}: {made:?}");
            }
        }
        Ok(())
    }

    /// Runs a line in a folder that is also the home, with `safety` on the path.
    pub fn shell(&self, line: &str, folder: &Path) -> Output {
        let programs = Path::new(env!("CARGO_BIN_EXE_safety")).parent().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(folder).env("HOME", folder);
        shell.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
        shell.env("root", ROOT).env("stock", self.0.path()).env_remove("SAFETY_CONFIG");
        shell.output().unwrap()
    }
}
