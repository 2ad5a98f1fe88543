//! The pictures that any rule file's tests may name. They are drawn with whole numbers, so they are
//! the same on every machine.

use safety_vision::Gray;

pub const PREFIX: &str = "builtin:";
const SIZE: (usize, usize) = (160, 120);

/// The tone at a column and a row.
type Drawing = fn(usize, usize) -> usize;

pub const PICTURES: [(&str, Drawing); 7] = [
    ("builtin:field", |x, y| field(x, y + 8)),
    ("builtin:field-right", |x, y| field(x + 4, y + 8)),
    ("builtin:field-lowered", |x, y| field(x + 4, y + 5)),
    ("builtin:blurred", |x, y| (clods(x, y, 16) + clods(x + 99, y + 5, 11)) / 2),
    ("builtin:noisy", |x, y| (field(x, y) + 2 * random(x + 999, y)) / 3),
    ("builtin:black", |x, y| random(x, y) / 64),
    ("builtin:white", |x, y| 255 - random(x, y) / 64),
];

pub fn draw(drawing: Drawing) -> Gray {
    Gray::from_fn(SIZE.0, SIZE.1, |x, y| drawing(x, y) as u8)
}

fn field(x: usize, y: usize) -> usize {
    (clods(x, y, 13) + clods(x + 99, y, 5) + clods(x, y + 99, 2)) / 3
}

/// Random tones `size` pixels apart, blended between. Inlined, it divides only by constants.
#[inline(always)]
fn clods(x: usize, y: usize, size: usize) -> usize {
    let cube = size.pow(3);
    let blend = |a: usize, b: usize, at: usize| {
        let weight = (at % size).pow(2) * (3 * size - 2 * (at % size));
        (a * (cube - weight) + b * weight) / cube
    };
    let row = |row| blend(random(x / size, row), random(x / size + 1, row), x);
    blend(row(y / size), row(y / size + 1), y)
}

/// From 0 to 255.
fn random(x: usize, y: usize) -> usize {
    (crate::machine::scramble((x as u64) << 32 | y as u64) >> 56) as usize
}
