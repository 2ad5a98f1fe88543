//! The metrics S1 to S5 of Song et al., "When Cyber-Physical Systems Meet AI" (ICSE SEIP 2022).

use serde::Serialize;

use crate::{Error, Signals, System, Verdict};

/// One run's metrics.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Metrics {
    /// Hard safety.
    pub s1: Verdict,
    /// Soft safety, for each signal that should be zero.
    pub s2: Vec<Deviation>,
    /// Steady state.
    pub s3: Verdict,
    /// Resilience.
    pub s4: Verdict,
    /// Liveness, if the system is to move.
    pub s5: Option<Verdict>,
}

/// How far a signal was from zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Deviation {
    /// Its name.
    pub signal: &'static str,
    /// The mean absolute error.
    pub mae: f64,
    /// The largest.
    pub maxerr: f64,
}

impl System {
    /// The metrics that are formulas, by name.
    pub fn formulas(&self) -> Vec<(&'static str, String)> {
        let Self { duration, safe, steady: (steady, lasting), .. } = *self;
        let always = |condition: &str| format!("always[0,{duration}s]({condition})");
        // A later start would have its window cut short, and one good last sample would then do.
        let latest = duration - lasting;
        let formulas = [
            ("S1", always(safe)),
            ("S3", format!("eventually[0,{latest}s](always[0,{lasting}s]({steady}))")),
            ("S4", always(&format!("(not ({steady})) implies (eventually[0,1s]({steady}))"))),
        ];
        formulas.into_iter().chain(self.live.map(|live| ("S5", always(live)))).collect()
    }

    pub(crate) fn metrics(&self, signals: &Signals) -> Result<Metrics, Error> {
        let verdicts = self.formulas().into_iter().map(|(_, formula)| signals.judge(&formula));
        let verdicts = verdicts.collect::<Result<Vec<_>, _>>()?;
        let deviation = |&signal| {
            let sizes = signals.values(signal).iter().map(|value| value.abs());
            let mae = sizes.clone().sum::<f64>() / sizes.len() as f64;
            Deviation { signal, mae, maxerr: sizes.fold(0.0, f64::max) }
        };
        Ok(Metrics {
            s1: verdicts[0],
            s2: self.errors.iter().map(deviation).collect(),
            s3: verdicts[1],
            s4: verdicts[2],
            s5: verdicts.get(3).copied(),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    /// Air-fuel control's metrics, if mu is 0.15 at these samples and 0 at the others.
    fn unsteady(samples: Range<usize>) -> Metrics {
        let mut signals = Signals::new(&[("mu", "")]);
        (0..=300).for_each(|at| signals.push(&[if samples.contains(&at) { 0.15 } else { 0.0 }]));
        System::named("afc").unwrap().metrics(&signals).unwrap()
    }

    #[test]
    fn the_steady_state_needs_its_whole_span_within_the_run() {
        assert!(unsteady(99..100).s3.satisfied && unsteady(201..202).s3.satisfied);
        assert!(!unsteady(100..101).s3.satisfied && !unsteady(200..201).s3.satisfied);
    }

    #[test]
    fn recovery_may_take_one_second_and_no_more() {
        for start in 0..290 {
            assert!(unsteady(start..start + 10).s4.satisfied, "{start}");
            assert!(!unsteady(start..start + 11).s4.satisfied, "{start}");
        }
    }

    #[test]
    fn hard_safety_is_the_least_margin_and_soft_safety_the_mean_and_the_peak() {
        let Metrics { s1, s2, s5, .. } = unsteady(0..43);
        assert!(s1.satisfied && (s1.robustness - 0.05).abs() < 1e-12 && s5.is_none());
        assert!((s2[0].mae - 0.15 / 7.0).abs() < 1e-12 && s2[0].maxerr == 0.15);
    }
}
