//! Where a pixel of a calibrated camera lies once its picture is rectified.

/// Enough for the fixed-point iterations to settle to a hundredth of a pixel.
const ITERATIONS: usize = 20;

/// How a lens bends rays, with coefficients in the order of `sensor_msgs/CameraInfo`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Distortion {
    /// k1, k2, p1, p2, k3, k4, k5 and k6, of `plumb_bob` or `rational_polynomial`.
    Radial([f64; 8]),
    /// k1 to k4, of `equidistant`.
    Fisheye([f64; 4]),
}

/// One eye's calibration. The matrices go row by row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// The width and height that it holds for.
    pub size: (usize, usize),
    /// Of the raw picture.
    pub intrinsics: [f64; 9],
    /// Of the raw picture.
    pub distortion: Distortion,
    /// From the camera's frame to the rectified one.
    pub rotation: [f64; 9],
    /// Of the rectified picture.
    pub projection: [f64; 12],
}

impl Lens {
    /// Where a pixel of the raw picture is in the rectified one.
    pub fn rectify(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let (k, r, p) = (&self.intrinsics, &self.rotation, &self.projection);
        let [x, y] = self.distortion.undo([(x - k[2]) / k[0], (y - k[5]) / k[4]]);
        let [x, y, z] = [0, 3, 6].map(|row| r[row] * x + r[row + 1] * y + r[row + 2]);
        [p[0] * x / z + p[2], p[5] * y / z + p[6]]
    }
}

impl Distortion {
    fn undo(&self, [seen_x, seen_y]: [f64; 2]) -> [f64; 2] {
        match *self {
            Self::Radial([k1, k2, p1, p2, k3, k4, k5, k6]) => {
                (0..ITERATIONS).fold([seen_x, seen_y], |[x, y], _| {
                    let r2 = x * x + y * y;
                    let shrink = series(r2, &[k4, k5, k6]) / series(r2, &[k1, k2, k3]);
                    let across = 2.0 * p1 * x * y + p2 * (r2 + 2.0 * x * x);
                    let down = p1 * (r2 + 2.0 * y * y) + 2.0 * p2 * x * y;
                    [(seen_x - across) * shrink, (seen_y - down) * shrink]
                })
            }
            Self::Fisheye(k) => {
                let seen = seen_x.hypot(seen_y).max(1e-12);
                let angle = (0..ITERATIONS).fold(seen, |angle, _| seen / series(angle * angle, &k));
                [seen_x, seen_y].map(|axis| axis * angle.tan() / seen)
            }
        }
    }
}

/// 1 + k1 x + k2 x² and so on.
fn series(x: f64, coefficients: &[f64]) -> f64 {
    1.0 + coefficients.iter().rev().fold(0.0, |sum, k| (sum + k) * x)
}
