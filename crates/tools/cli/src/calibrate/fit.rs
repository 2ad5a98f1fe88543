//! Fits rules' limits to the values that they gave on healthy and on faulty frames.
//!
//! First each limit gives way until the healthy frames pass. Then, for as long as faulty frames
//! pass too, the limit that can catch the most of them moves in. So a limit stays as it is unless
//! the recordings give a reason.

/// This share of a rule's healthy values may lie beyond a limit, since labels have mistakes.
const OUTLIERS: f64 = 0.002;
/// A limit keeps this share of the healthy values' range away from them.
const MARGIN: f64 = 0.25;
/// A limit moves in only for more than this share of the faulty frames.
const WORTHWHILE: f64 = 0.01;

/// The ends of a rule's ok interval, if they can be moved.
pub type Limits = Option<[f64; 2]>;
/// Each rule's value and whether it complained, if it was checked.
pub type Values = Vec<Option<(f64, bool)>>;

/// New limits in place of `old`.
pub fn fit(old: &[Limits], healthy: &[Values], faulty: &[Values]) -> Vec<Limits> {
    let clear: Vec<_> = (0..old.len()).map(|rule| clearance(healthy, rule)).collect();
    let mut limits = old.to_vec();
    for (limits, clear) in limits.iter_mut().zip(&clear) {
        if let (Some([low, high]), Some(([least, most], clear))) = (limits, clear) {
            *low = if *least <= *low && clear[0] < *low { clear[0] } else { *low };
            *high = if *most >= *high && clear[1] > *high { clear[1] } else { *high };
        }
    }
    loop {
        let is_caught = |frame: &&Values| {
            frame.iter().zip(&limits).any(|(value, limits)| match (value, limits) {
                (Some((value, _)), Some([low, high])) => !(low..=high).contains(&value),
                _ => value.is_some_and(|(_, complains)| complains),
            })
        };
        let missed: Vec<_> = faulty.iter().filter(|frame| !is_caught(frame)).collect();
        let sides = (0..old.len()).flat_map(|rule| [(rule, 0, -1.0), (rule, 1, 1.0)]);
        let moves = sides.filter_map(|(rule, side, outwards)| {
            let mut moved = limits[rule].filter(|ends| ends[side].is_finite())?;
            let edge = clear[rule]?.1[side];
            let beyond = missed.iter().filter_map(|frame| Some((frame[rule]?.0 - edge) * outwards));
            let beyond: Vec<f64> = beyond.filter(|&distance| distance > 0.0).collect();
            moved[side] = edge + outwards * beyond.iter().copied().reduce(f64::min)? / 2.0;
            Some((beyond.len(), rule, moved)).filter(|_| Some(moved) != limits[rule])
        });
        match moves.max_by_key(|&(caught, ..)| caught) {
            Some((caught, rule, moved)) if caught as f64 > WORTHWHILE * faulty.len() as f64 => {
                limits[rule] = Some(moved);
            }
            _ => return limits,
        }
    }
}

/// The range of a rule's healthy values, and the same with the margin.
fn clearance(healthy: &[Values], rule: usize) -> Option<([f64; 2], [f64; 2])> {
    let values = healthy.iter().filter_map(|frame| frame[rule]).map(|(value, _)| value);
    let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    values.sort_by(f64::total_cmp);
    let skipped = (OUTLIERS * values.len() as f64) as usize;
    let (least, most) = (*values.get(skipped)?, values[values.len() - 1 - skipped]);
    // A recording of one scene has hardly any range, and the next scene will differ.
    let margin = |end: f64| MARGIN * (most - least).max(end.abs());
    // A value that cannot be negative needs a limit above zero.
    let low =
        if least >= 0.0 { (least - margin(least)).max(least / 2.0) } else { least - margin(least) };
    Some(([least, most], [low, most + margin(most)]))
}
