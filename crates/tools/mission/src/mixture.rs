//! Weighted Gaussians over a flow's variables: conditioning one on a test, and keeping them few.

use crate::number::{Number, dot};

/// The most components that share a point of control and all certain values.
pub const MOST_ALIKE: usize = 8;
const MOST_COMPONENTS: usize = 200;
const LEAST_WEIGHT: f64 = 1e-10;

#[derive(Clone, Debug)]
pub struct Component<T> {
    pub flow: usize,
    pub weight: T,
    /// The means of the variables, with the random ones first.
    pub mean: Vec<T>,
    /// The rows of the covariance of those.
    pub covariance: Vec<Vec<T>>,
}

impl<T: Number> Component<T> {
    /// The covariance of each random variable with a value that has this gradient.
    pub fn covariances(&self, gradient: &[T]) -> Vec<T> {
        self.covariance.iter().map(|row| dot(row, gradient)).collect()
    }

    /// The part in which a value is positive, as the Gaussian of the same two moments. `score` is the
    /// value's mean and `covariances` are with it, all divided by its standard deviation.
    pub fn above_zero(&self, score: T, covariances: &[T]) -> Self {
        let (mut part, share) = (self.clone(), score.cdf());
        let shift = score.pdf() / share;
        let shrink = shift * (shift + score);
        part.weight = self.weight * share;
        for ((mean, row), &own) in part.mean.iter_mut().zip(&mut part.covariance).zip(covariances) {
            *mean = *mean + own * shift;
            for (entry, &other) in row.iter_mut().zip(covariances) {
                *entry = *entry - own * other * shrink;
            }
        }
        part
    }

    fn kind(&self) -> (usize, Vec<u64>) {
        let certain = &self.mean[self.covariance.len()..];
        (self.flow, certain.iter().map(|value| value.centre().to_bits()).collect())
    }

    /// How much is lost by merging two of a kind.
    fn distance(&self, other: &Self) -> f64 {
        let apart = (0..self.covariance.len()).map(|at| {
            let variance = self.covariance[at][at] + other.covariance[at][at];
            ((self.mean[at] - other.mean[at]) / variance.deviation()).centre().powi(2)
        });
        let weight = self.weight * other.weight / (self.weight + other.weight);
        weight.centre() * apart.sum::<f64>()
    }

    fn absorb(&mut self, other: &Self) {
        self.weight = self.weight + other.weight;
        let theirs = other.weight / self.weight;
        let ours = T::from(1.0) - theirs;
        let apart: Vec<T> = other.mean.iter().zip(&self.mean).map(|(&a, &b)| a - b).collect();
        for (at, row) in self.covariance.iter_mut().enumerate() {
            self.mean[at] = self.mean[at] + theirs * apart[at];
            for ((entry, &their), &gap) in row.iter_mut().zip(&other.covariance[at]).zip(&apart) {
                *entry = ours * (*entry + theirs * apart[at] * gap) + theirs * their;
            }
        }
    }
}

/// Merges the nearest of each kind, and drops the lightest, whose weight then counts as failure.
pub fn reduce<T: Number>(mut components: Vec<Component<T>>) -> Vec<Component<T>> {
    components.retain(|component| component.weight.centre() > LEAST_WEIGHT);
    components.sort_by_cached_key(Component::kind);
    let mut kept = Vec::new();
    for all in components.chunk_by(|a, b| a.kind() == b.kind()) {
        let mut alike = Vec::new();
        for component in all {
            alike.push(component.clone());
            if alike.len() > MOST_ALIKE {
                let pairs = (0..alike.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
                let pairs = pairs.map(|(a, b)| (alike[a].distance(&alike[b]), a, b));
                let (_, a, b) = pairs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
                let other = alike.swap_remove(b);
                alike[a].absorb(&other);
            }
        }
        kept.append(&mut alike);
    }
    kept.sort_by(|a, b| b.weight.centre().total_cmp(&a.weight.centre()));
    kept.truncate(MOST_COMPONENTS);
    kept
}
