//! Clear space, against searching all rays for the two around a place.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fastrand::Rng;
use glam::{DAffine2, Mat2, Vec2, dvec2, vec2};

use super::polar;
use crate::sense::quick::{angle, whole};
use crate::sense::view::{Layout, View};
use crate::tests::{near, within};

/// A whole turn of rays, with cells of 0.1 m.
fn layout(count: usize, width: f32) -> Layout {
    Layout { first: -PI, step: TAU / count as f32, count, reach: 12.8, width, ..Layout::default() }
}

/// A view in which each ray clears the cells from one up to another.
fn view(layout: Layout, mut cells: impl FnMut(usize) -> [u16; 2]) -> View {
    let mut view = View::default();
    view.reset(layout);
    view.clear(
        (0..layout.count).map(|ray| (ray, cells(ray))).map(|(ray, [a, b])| (ray, a | b << 8)),
    );
    view
}

#[test]
fn quick_rounding_and_angles_agree_with_the_exact_ones() {
    for (value, expected) in [(-3.0, 0), (0.4, 0), (0.6, 1), (98.7, 99), (1e9, 100), (f32::NAN, 0)]
    {
        assert_eq!(whole(value, 100.0), expected);
    }
    for exact in (-62..=62).map(|step| step as f32 * 0.05) {
        within(angle(polar(exact, 3.0)), exact, 2e-5);
    }
    assert_eq!(angle(Vec2::ZERO), 0.0);
}

#[test]
fn a_rays_cells_reach_half_an_object_past_each_end() {
    let layout = layout(1, 0.6);
    for (from, to, first, end) in [
        (1.02, 2.07, 7, 24),
        (1.07, 1.07, 8, 14),
        (0.0, 99.0, 0, 128),
        (1.1, 1.0, 0, 0),
        (0.0, 0.0, 0, 0),
        (-2.0, -0.1, 0, 0),
    ] {
        assert_eq!(layout.cells(from, to).to_le_bytes(), [first, end], "{from} to {to}");
    }
    near(view(layout, |_| [0, 0]).cell(), 0.1);
}

#[test]
fn a_place_is_clear_between_two_rays_that_no_object_fits_between() {
    let (mut random, mut answers) = (Rng::with_seed(1), [0; 2]);
    for case in 0..12 {
        let (count, span) = [(60, TAU), (50, 4.5), (40, 5.9)][case % 3];
        let step = span / count as f32 * if case % 2 == 0 { 1.0 } else { -1.0 };
        let (first, yaw, binned) = (12.0 * random.f32() - 6.0, random.f32(), case >= 8);
        let to_sensor = Mat2::from_angle(-yaw);
        let layout = Layout { first, step, binned, to_sensor, ..layout(count, 0.9) };
        let cells: Vec<_> = (0..count).map(|_| [random.u16(0..8), random.u16(20..60)]).collect();
        let mut copy = View::default();
        copy.copy_from(&view(layout, |ray| cells[ray]));
        for _ in 0..100 {
            let (bearing, distance) = (TAU * random.f32(), 0.05 + 5.0 * random.f32().powi(2));
            let (before, beyond) = (0.2 * random.f32(), 0.3 * random.f32());
            let (from, to) = ((distance - before).max(0.0), distance + beyond);
            let (mut left, mut right) = (TAU, TAU);
            for (ray, [a, b]) in cells.iter().enumerate() {
                if f32::from(*a) <= from * 10.0 && to * 10.0 < f32::from(*b) {
                    let apart = (yaw + first + step * ray as f32 - bearing).rem_euclid(TAU);
                    (left, right) = (left.min(apart), right.min(TAU - apart));
                }
            }
            let gap = left + right + if binned { step.abs() } else { 0.0 };
            let spare = (0.9 / to).min(FRAC_PI_2) - gap;
            if spare.abs().min(left).min(right) > 1e-3 {
                let clear = copy.is_clear_along(polar(bearing, distance), before, beyond);
                assert_eq!(clear, spare > 0.0, "{case}: {distance} at {bearing}");
                answers[usize::from(clear)] += 1;
            }
        }
    }
    assert!(answers[0] > 300 && answers[1] > 300, "{answers:?}");
}

#[test]
fn the_parts_of_a_ray_add_up_and_nothing_is_clear_beyond_the_reach() {
    let mut view = view(layout(100, 2.0), |_| [0, 20]);
    view.clear((0..100).flat_map(|ray| [(ray, 10 | 40 << 8), (ray, 30 | 128 << 8)]));
    assert!(view.is_clear_along(polar(1.0, 5.0), 5.0, 7.75));
    assert!(!view.is_clear_along(polar(1.0, 5.0), 0.0, 7.85));
    assert!(!view.is_clear_along(polar(1.0, 50.0), 0.0, 0.0));
    view.reset(view.layout);
    assert!(!view.is_clear_along(polar(1.0, 5.0), 0.0, 0.0));
}

#[test]
fn a_lookout_is_asked_about_places_in_another_frame() {
    // Only from 2 m to 3 m, around the sensor's y axis.
    let layout = Layout { origin: vec2(0.5, 1.0), ..layout(100, 0.5) };
    let mut view = view(layout, |ray| if (72..79).contains(&ray) { [20, 30] } else { [0, 0] });
    view.pose = DAffine2::from_angle_translation(1.0, dvec2(7.0, -3.0));
    let asking = DAffine2::from_angle_translation(-0.4, dvec2(5.0, 2.0));
    for (y, clear) in [(2.95, false), (3.05, true), (3.95, true), (4.05, false)] {
        let place = (asking.inverse() * view.pose).transform_point2(dvec2(0.5, y));
        assert_eq!(view.lookout(asking).is_clear(place), clear, "{y}");
    }
}

#[test]
fn a_patch_is_all_clear_if_the_clear_sector_holds_it_with_its_pad() {
    // Its near side is 3.05 m away and 1.2 m long, and its far corners are at 4.2 m.
    let patch = [vec2(3.05, 0.6), vec2(4.19, -0.3), vec2(3.05, -0.6), vec2(4.19, 0.3)];
    for (case, bearing) in [0.3, -2.0, 3.1, -3.0, -2.85, 2.85].into_iter().enumerate() {
        let step = TAU / 300.0 * if case % 2 == 0 { 1.0 } else { -1.0 };
        let mut corners = patch.map(|corner| Vec2::from_angle(bearing).rotate(corner).as_dvec2());
        corners.rotate_left(case % 4);
        let passes = |[right, left]: [f32; 2], cells| {
            let view = view(Layout { step, ..layout(300, 0.15) }, |ray| {
                let apart = (step * ray as f32 - bearing).rem_euclid(TAU) - PI;
                if (-right..=left).contains(&apart) { cells } else { [0, 0] }
            });
            view.lookout(DAffine2::IDENTITY).is_all_clear(corners, 0.44)
        };
        // The pad adds 0.14 rad to the corners' 0.19, and the test may ask for a little more.
        assert!(passes([0.405; 2], [26, 47]), "{bearing}");
        assert!(!passes([0.33, 1.0], [0, 128]) && !passes([1.0, 0.33], [0, 128]), "{bearing}");
        assert!(!passes([1.0; 2], [27, 128]) && !passes([1.0; 2], [0, 46]), "{bearing}");
    }
}

#[test]
fn a_patch_close_to_the_sensor_is_left_to_the_slow_test() {
    let open = view(layout(300, 0.15), |_| [0, 128]);
    for (x, pad, expected) in [(0.95, 0.3, true), (0.85, 0.3, false), (-0.5, 0.0, false)] {
        let corners = [dvec2(x, 0.1), dvec2(x, -0.1), dvec2(2.0, 0.1), dvec2(2.0, -0.1)];
        assert_eq!(open.lookout(DAffine2::IDENTITY).is_all_clear(corners, pad), expected, "{x}");
    }
}

fn shows_gone(view: &View, offset: Vec2, height: f32) -> bool {
    view.shows_gone(offset, view.locate(offset), height)
}

#[test]
fn a_level_scan_shows_a_thing_gone_only_if_its_own_ray_would_have_hit_it() {
    let layout = Layout { height: 0.3, ..layout(100, 0.9) };
    // Ray 60 ends at 2 m, and the others pass on both sides of it.
    let cells = |ray| if ray == 60 { [10, 20] } else { [10, 128] };
    let (scan, place) = (view(layout, cells), |distance| polar(0.105 * TAU, distance));
    assert!(shows_gone(&scan, place(1.05), 0.295) && shows_gone(&scan, place(1.95), 0.295));
    assert!(!shows_gone(&scan, place(1.95), 0.285));
    assert!(!shows_gone(&scan, place(2.05), 0.5) && !shows_gone(&scan, place(0.95), 0.5));
    assert!(shows_gone(&view(Layout { binned: true, ..layout }, cells), place(2.05), 0.5));
}

#[test]
fn falling_rays_show_a_thing_gone_only_well_past_the_blind_ring_and_down_to_its_height() {
    let mut view = view(Layout { height: 1.0, binned: true, ..layout(200, 0.3) }, |_| [10, 128]);
    view.steepest = vec![0.1, 0.2, 0.3, 0.4];
    assert!(shows_gone(&view, polar(1.0, 1.65), 2.0) && !shows_gone(&view, polar(1.0, 1.55), 2.0));
    for (bearing, lowest) in [(-1.7, 0.75), (-1.5, 0.5), (1.5, 0.25), (1.7, 0.0)] {
        assert!(shows_gone(&view, polar(bearing, 2.5), lowest), "{bearing}");
        assert!(!shows_gone(&view, polar(bearing, 2.5), lowest - 0.02), "{bearing}");
    }
    assert!(shows_gone(&view, vec2(-2.5, 0.0), 0.0));
}

#[test]
fn bare_ground_is_looked_up_by_sector_and_ring() {
    // Four rays to a sector, and rings of 0.2 m.
    let mut view = view(Layout { reach: 12.6, ..layout(512, 0.1) }, |_| [0, 0]);
    assert!(!view.is_bare([0.0, 1.0]));
    view.bare = vec![0; 128];
    (view.bare[0], view.bare[5]) = (1 | 1 << 62, 1 << 10 | 1 << 12);
    for (position, distance, bare) in [
        (19.6, 2.01, true),
        (23.4, 2.19, true),
        (19.4, 2.1, false),
        (23.6, 2.1, false),
        (21.0, 1.99, false),
        (21.0, 2.21, false),
        (511.7, 12.5, true),
        (0.0, 12.9, false),
    ] {
        assert_eq!(view.is_bare([position, distance]), bare, "{position}, {distance}");
    }
}

#[test]
fn a_wide_patch_is_all_clear_unless_an_object_fits_between_two_rays() {
    // At its far corners an object is 7.5 rays wide, and it spans the rays from 485 to 515.
    let corners = [dvec2(3.0, 0.28), dvec2(3.0, -0.28), dvec2(3.17, 0.28), dvec2(3.17, -0.28)];
    for (first, missing) in (470..525).flat_map(|first| [(first, 6), (first, 7)]) {
        let blocked = first..first + missing;
        let view = view(layout(1000, 0.15), |ray| [0, if blocked.contains(&ray) { 0 } else { 99 }]);
        let clear = view.lookout(DAffine2::IDENTITY).is_all_clear(corners, 0.0);
        assert_eq!(clear, missing == 6 || blocked.end <= 485 || first > 515, "{blocked:?}");
    }
}

#[test]
fn a_pad_that_reaches_just_past_the_first_ray_is_not_clear() {
    let view = view(Layout { first: 0.0, step: 0.04, ..layout(50, 0.3) }, |_| [0, 128]);
    for (bearing, clear) in [(0.095, false), (0.13, true)] {
        let corners = [polar(bearing, 3.0).as_dvec2(); 4];
        assert_eq!(view.lookout(DAffine2::IDENTITY).is_all_clear(corners, 0.3), clear);
    }
}

#[test]
fn a_gap_among_the_first_rays_counts_like_any_other() {
    // An object is 7.5 rays wide at 3.18 m, and the patch starts between the first two.
    let step = TAU / 1000.0;
    let corners = [0.5, 0.5, 30.0, 30.0].map(|rays| polar(rays * step, 3.18).as_dvec2());
    for (blocked, clear) in [(1..=6, true), (-2..=3, true), (-3..=3, false)] {
        let is_blocked = |ray: usize| blocked.contains(&((ray as i32 + 500) % 1000 - 500));
        let layout = Layout { first: 0.0, ..layout(1000, 0.15) };
        let view = view(layout, |ray| [0, if is_blocked(ray) { 0 } else { 99 }]);
        let lookout = view.lookout(DAffine2::IDENTITY);
        assert_eq!([lookout.is_clear(corners[0]), lookout.is_all_clear(corners, 0.0)], [clear; 2]);
    }
}
