//! Model predictive control: the few moves, each between -1 and 1, that make a prediction's squared
//! errors least. The problems have at most eight unknowns, so they are solved densely.

/// Gauss-Newton steps for each control period. The last period's plan is the first guess.
const STEPS: usize = 3;
/// Passes over the moves, for each step's bounded quadratic problem.
const SWEEPS: usize = 200;
const NUDGE: f64 = 1e-6;

/// Improves `plan`. `predict` gives the weighted errors that a plan leads to, always as many. A limit
/// on the state is an error that is zero while the limit is kept.
pub(crate) fn improve<const N: usize>(
    plan: &mut [f64; N],
    predict: impl Fn(&[f64; N]) -> Vec<f64>,
) {
    let mut errors = predict(plan);
    for _ in 0..STEPS {
        let slopes: [Vec<f64>; N] = std::array::from_fn(|index| {
            let mut nudged = *plan;
            nudged[index] += NUDGE;
            predict(&nudged).iter().zip(&errors).map(|(new, old)| (new - old) / NUDGE).collect()
        });
        let step = bounded_step(plan, &slopes, &errors);
        let better = [1.0, 0.5, 0.2, 0.05, 0.01].into_iter().find_map(|share| {
            let tried = std::array::from_fn(|index| plan[index] + share * step[index]);
            let left = predict(&tried);
            (dot(&left, &left) < dot(&errors, &errors)).then_some((tried, left))
        });
        let Some(better) = better else { return };
        (*plan, errors) = better;
    }
}

/// Which move is in force at a step of the prediction, given the steps at which each begins.
pub(crate) fn move_at(starts: &[usize], step: usize) -> usize {
    starts.partition_point(|&start| start <= step) - 1
}

fn bounded_step<const N: usize>(
    plan: &[f64; N],
    slopes: &[Vec<f64>; N],
    errors: &[f64],
) -> [f64; N] {
    let curvature = slopes.each_ref().map(|a| slopes.each_ref().map(|b| dot(a, b)));
    let gradient = slopes.each_ref().map(|slope| dot(slope, errors));
    let mut step = [0.0; N];
    for index in (0..N).cycle().take(N * SWEEPS) {
        let pull = gradient[index] + dot(&curvature[index], &step);
        let wanted = step[index] - pull / curvature[index][index].max(1e-9);
        step[index] = wanted.clamp(-1.0 - plan[index], 1.0 - plan[index]);
    }
    step
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_move_at_its_limit_leaves_the_rest_to_the_other() {
        let mut plan = [0.0; 2];
        super::improve(&mut plan, |[a, b]| vec![a - 3.0, a + b - 0.5]);
        assert!((plan[0] - 1.0).abs() < 1e-6 && (plan[1] + 0.5).abs() < 1e-6, "{plan:?}");
    }
}
