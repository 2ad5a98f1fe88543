//! Terms as a straight line of instructions over slots: no branch, no loop and no allocation.

use crate::term::{Id, Op, System, Term};

/// The least and the most that a value can be. They differ only inside `surely`.
pub(crate) type Slot = [f64; 2];

/// Which side of each `models` counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum World {
    /// The left: the model, as in a proof.
    Model,
    /// The right: what the sensors say.
    Robot,
}

#[derive(Clone, Copy, Debug)]
struct Instruction {
    op: Op,
    /// Whether it works on bounds and rounds outwards.
    outward: bool,
    operands: [u32; 3],
}

/// The slots are the given values, the literals, and then one for each instruction.
#[derive(Clone, Debug)]
pub(crate) struct Code {
    given: usize,
    literals: Vec<Slot>,
    instructions: Vec<Instruction>,
    /// The slot of each term that is computed.
    slots: Vec<u32>,
}

/// The operators whose rounding `surely` accounts for. It takes other terms as they were computed.
fn has_bounds(op: Op) -> bool {
    use Op::{Add, Divide, Max, Min, Multiply, Negate, Subtract};
    matches!(op, Add | Subtract | Multiply | Divide | Negate | Min | Max)
}

impl Code {
    /// Code that computes `roots` from `given`, which must hold every leaf but the literals.
    pub fn new(system: &System, given: &[Id], roots: &[Id], world: World) -> Self {
        let count = system.terms.len();
        let (mut plain, mut bounded) = (vec![false; count], vec![false; count]);
        roots.iter().for_each(|&root| plain[root] = true);
        for id in (0..count).rev() {
            let Term::Apply(op, operands) = &system.terms[id].0 else { continue };
            plain[id] |= bounded[id] && !has_bounds(*op);
            bounded[id] &= has_bounds(*op);
            if *op == Op::Surely {
                comparison(system, operands[0])
                    .1
                    .iter()
                    .for_each(|&side| bounded[side] |= plain[id]);
                continue;
            }
            for &operand in operands {
                plain[operand] |= plain[id];
                bounded[operand] |= bounded[id];
            }
        }

        let mut code = Self {
            given: given.len(),
            literals: Vec::new(),
            instructions: Vec::new(),
            slots: vec![0; count],
        };
        given.iter().zip(0..).for_each(|(&id, slot)| code.slots[id] = slot);
        let mut bounds = code.slots.clone();
        for id in (0..count).filter(|&id| plain[id] || bounded[id]) {
            let Term::Literal(bits) = system.terms[id].0 else { continue };
            let value = f64::from_bits(bits);
            code.slots[id] = code.len() as u32;
            code.literals.push([value; 2]);
            if bounded[id] && (value.fract() != 0.0 || value > 2f64.powi(53)) {
                code.literals.push([value.next_down(), value.next_up()]);
            }
            bounds[id] = code.len() as u32 - 1;
        }
        for (id, (term, _)) in system.terms.iter().enumerate() {
            let Term::Apply(op, operands) = term else { continue };
            let slots =
                |of: &[u32], ids: &[Id]| [0, 1, 2].map(|i| ids.get(i).map_or(0, |&id| of[id]));
            if plain[id] {
                code.slots[id] = match op {
                    Op::Models if world == World::Robot => code.slots[operands[1]],
                    Op::Models | Op::Ghost | Op::Untrusted | Op::ToFloat => code.slots[operands[0]],
                    Op::Surely => {
                        let (op, sides) = comparison(system, operands[0]);
                        code.push(op, true, slots(&bounds, sides))
                    }
                    _ => code.push(*op, false, slots(&code.slots, operands)),
                };
            }
            bounds[id] = if bounded[id] {
                code.push(*op, true, slots(&bounds, operands))
            } else {
                code.slots[id]
            };
        }
        code
    }

    fn push(&mut self, op: Op, outward: bool, operands: [u32; 3]) -> u32 {
        self.instructions.push(Instruction { op, outward, operands });
        self.len() as u32 - 1
    }

    /// How many slots it needs.
    pub fn len(&self) -> usize {
        self.given + self.literals.len() + self.instructions.len()
    }

    pub fn slot(&self, id: Id) -> usize {
        self.slots[id] as usize
    }

    /// Fills every slot after the given ones.
    pub fn run(&self, slots: &mut [Slot]) {
        let start = self.given + self.literals.len();
        slots[self.given..start].copy_from_slice(&self.literals);
        for (index, &Instruction { op, outward, operands }) in self.instructions.iter().enumerate()
        {
            let [a, b, c] = operands.map(|slot| slot as usize);
            slots[start + index] = if outward {
                outwards(op, slots[a], slots[b])
            } else {
                [nearest(op, slots[a][0], slots[b][0], || slots[c][0]); 2]
            };
        }
    }
}

fn comparison(system: &System, id: Id) -> (Op, &[Id]) {
    match &system.terms[id].0 {
        Term::Apply(op, sides) => (*op, sides),
        _ => unreachable!("the checker lets `surely` take only a comparison"),
    }
}

#[inline(always)]
fn nearest(op: Op, a: f64, b: f64, c: impl Fn() -> f64) -> f64 {
    match op {
        Op::Add => a + b,
        Op::Subtract => a - b,
        Op::Multiply | Op::And => a * b,
        Op::Divide => a / b,
        Op::Quotient => a.div_euclid(b),
        Op::Remainder => a.rem_euclid(b),
        Op::Negate => -a,
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::Or => f64::from(a + b != 0.0),
        Op::Root => a.sqrt(),
        Op::Less => f64::from(a < b),
        Op::AtMost => f64::from(a <= b),
        Op::Equal => f64::from(a == b),
        Op::Not => 1.0 - a,
        Op::If if a == 0.0 => c(),
        Op::If => b,
        Op::ToFloat | Op::Surely | Op::Untrusted | Op::Ghost | Op::Models => a,
    }
}

/// Bounds on the exact result. Whatever is not finite gives NaN, for which no comparison holds.
#[inline(always)]
fn outwards(op: Op, [a, b]: Slot, [c, d]: Slot) -> Slot {
    // A step of at least one unit in the last place, without a branch.
    let step = |value: f64| value.abs() * f64::EPSILON + f64::MIN_POSITIVE;
    let widen = |low: f64, high: f64| [low - step(low), high + step(high)];
    let least = |x: f64, y: f64| if x < y { x } else { y };
    let most = |x: f64, y: f64| if x > y { x } else { y };
    let hull = |[w, x, y, z]: [f64; 4]| {
        widen(least(least(w, x), least(y, z)), most(most(w, x), most(y, z)))
    };
    match op {
        Op::Negate => [-b, -a],
        Op::Less | Op::AtMost if !((a + b) + (c + d)).is_finite() => [0.0; 2],
        Op::Less => [f64::from(b < c); 2],
        Op::AtMost => [f64::from(b <= c); 2],
        _ if !((a + b) + (c + d)).is_finite() => [f64::NAN; 2],
        Op::Add => widen(a + c, b + d),
        Op::Subtract => widen(a - d, b - c),
        Op::Multiply => hull([a * c, a * d, b * c, b * d]),
        Op::Divide if c > 0.0 || d < 0.0 => hull([a / c, a / d, b / c, b / d]),
        Op::Min => [least(a, c), least(b, d)],
        Op::Max => [most(a, c), most(b, d)],
        _ => [f64::NAN; 2],
    }
}
