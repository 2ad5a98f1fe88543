//! Once running, the lidar's way through the suite allocates nothing.

use crate::load::Load;

#[test]
fn a_sweep_is_judged_without_allocating() {
    for (rings, columns) in [(1, 1080), (16, 1500)] {
        let mut load = Load::new(rings, columns, true);
        let mut run = |sweeps| {
            for _ in 0..sweeps {
                load.prepare();
                load.judge(0);
                load.judge(1);
            }
        };
        run(400);
        assert_eq!(allocation_counter::measure(|| run(100)).count_total, 0);
        assert!(load.verdict().contains("obstacle at"), "{}", load.verdict());
    }
}
