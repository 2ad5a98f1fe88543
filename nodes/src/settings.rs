//! What a node is started with: its parameters, and the configuration that they name.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use r2r::rcl_interfaces::msg::{ParameterType, ParameterValue};
use safety_suite::Config;
use safety_suite::config::Record;

const DEMO_NAMESPACE: &str = "/demo";

/// A mistake of the user's, which a restart will not mend.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

/// Fixed for the life of the process.
#[derive(Clone)]
pub struct Settings {
    pub namespace: String,
    /// The configuration's path; empty for the demo.
    pub config: String,
    pub shadow: bool,
    pub use_sim_time: bool,
}

impl Settings {
    pub fn read(ros: &r2r::Node) -> Result<Self> {
        let bad = |error: r2r::Error| BadInput(error.to_string());
        let flag = |name| ros.get_parameter::<Option<bool>>(name).map_err(bad);
        let config = ros.get_parameter::<Option<String>>("config").map_err(bad)?;
        let from_environment = || {
            std::env::var_os("SAFETY_CONFIG")
                .unwrap_or_default()
                .into_string()
                .map_err(|_| BadInput("$SAFETY_CONFIG is not UTF-8".into()))
        };
        Ok(Self {
            namespace: ros.namespace()?,
            config: config.map_or_else(from_environment, Ok)?,
            shadow: flag("shadow")?.unwrap_or(false),
            use_sim_time: flag("use_sim_time")?.unwrap_or(false),
        })
    }

    /// What `read` will give as the configuration, if that is certain before ROS has started. It
    /// is for a launched node, whose configuration comes from the environment.
    pub fn foreseen() -> Option<Self> {
        let may_set = |argument: &str| argument.contains("config:=") || argument == "--params-file";
        let is_certain = !std::env::args_os().any(|word| may_set(&word.to_string_lossy()));
        let config = std::env::var("SAFETY_CONFIG").ok().filter(|_| is_certain)?;
        Some(Self { namespace: DEMO_NAMESPACE.into(), config, shadow: false, use_sim_time: false })
    }

    /// The settings as ROS parameters.
    pub fn parameters(&self) -> Vec<(&'static str, ParameterValue)> {
        let of_type = |type_| ParameterValue { type_, ..Default::default() };
        let flag = |bool_value| ParameterValue {
            bool_value,
            ..of_type(ParameterType::PARAMETER_BOOL as u8)
        };
        let string_value = self.config.clone();
        vec![
            (
                "config",
                ParameterValue { string_value, ..of_type(ParameterType::PARAMETER_STRING as u8) },
            ),
            ("shadow", flag(self.shadow)),
            ("use_sim_time", flag(self.use_sim_time)),
        ]
    }

    pub fn load_config(&self) -> Result<Config> {
        if self.config.is_empty() {
            self.require_demo().context("no configuration: set `config` or $SAFETY_CONFIG")?;
            return Ok(safety_sim::demo::config());
        }
        Ok(Config::load(Path::new(&self.config)).map_err(|error| BadInput(error.to_string()))?)
    }

    /// Where this namespace's suite keeps its files.
    pub fn home(&self) -> Result<PathBuf> {
        let set = std::env::var_os("ROS_HOME").filter(|home| !home.is_empty());
        let home = set.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".ros")));
        let home = home.context(BadInput("set $ROS_HOME: the latch is kept there".into()))?;
        Ok(home.join("safety").join(self.namespace.trim_start_matches('/')))
    }

    /// Whether the black box records. The demo's endless stops are worth no disk.
    pub fn records(&self, config: &Config) -> bool {
        !self.config.is_empty() && config.black_box.record != Record::Off
    }

    /// Where it does.
    pub fn black_box_folder(&self, config: &Config) -> Result<PathBuf> {
        Ok(match &config.black_box.folder {
            Some(folder) => Path::new(&self.config).with_file_name("").join(folder),
            None => self.home()?.join("black_box"),
        })
    }

    /// Keeps example numbers and simulated sensors away from a real base.
    pub fn require_demo(&self) -> Result<()> {
        ensure!(
            self.namespace == DEMO_NAMESPACE,
            BadInput(format!("the simulated robot runs only in the namespace {DEMO_NAMESPACE}"))
        );
        Ok(())
    }
}
