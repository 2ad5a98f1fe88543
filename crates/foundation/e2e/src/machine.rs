//! The state machine that judges a link by its last few calls, in the form of AUTOSAR's release 4.3.

/// What one call of a receiver counts as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A good message.
    Ok,
    /// A message that is not intact.
    Error,
    /// One that is repeated or out of sequence. It takes a place in the window, and counts as neither.
    Neither,
    /// Nothing arrived. This too only takes a place.
    NoNewData,
}

/// How a link stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Nothing intact has arrived yet.
    NoData,
    /// It has yet to prove itself.
    Init,
    /// Its data may be used.
    Valid,
    /// It has failed.
    Invalid,
}

/// What a window must hold for a link to become or stay valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// At least this many OKs.
    pub min_ok: u8,
    /// At most this many errors.
    pub max_errors: u8,
}

/// The window's size, and the bounds in each state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thresholds {
    /// How many calls count.
    pub window: u8,
    /// In `Init`.
    pub init: Bounds,
    /// In `Valid`.
    pub valid: Bounds,
    /// In `Invalid`.
    pub invalid: Bounds,
}

/// A link's state, and its window.
#[derive(Clone, Debug)]
pub struct Machine {
    thresholds: Thresholds,
    state: State,
    ring: [Verdict; u8::MAX as usize],
    next: u8,
    oks: u8,
    errors: u8,
}

impl Thresholds {
    /// The same bounds in every state.
    pub const fn uniform(window: u8, bounds: Bounds) -> Self {
        Self { window, init: bounds, valid: bounds, invalid: bounds }
    }
}

impl Machine {
    /// In `NoData`. A window of 0 counts as 1.
    pub const fn new(thresholds: Thresholds) -> Self {
        let ring = [Verdict::NoNewData; u8::MAX as usize];
        Self { thresholds, state: State::NoData, ring, next: 0, oks: 0, errors: 0 }
    }

    /// The state after the last step.
    pub fn state(&self) -> State {
        self.state
    }

    /// How many errors the window holds.
    pub fn errors(&self) -> u8 {
        self.errors
    }

    /// Takes one call's verdict. The call that ends `NoData` is not counted.
    pub fn step(&mut self, verdict: Verdict) -> State {
        let bounds = match (self.state, verdict) {
            (State::NoData, Verdict::Error | Verdict::NoNewData) => return self.state,
            (State::NoData, _) => {
                self.state = State::Init;
                return self.state;
            }
            (State::Init, _) => self.thresholds.init,
            (State::Valid, _) => self.thresholds.valid,
            (State::Invalid, _) => self.thresholds.invalid,
        };
        let oldest = core::mem::replace(&mut self.ring[usize::from(self.next)], verdict);
        self.next = (self.next + 1) % self.thresholds.window.max(1);
        let recount = |count, of| count - u8::from(oldest == of) + u8::from(verdict == of);
        self.oks = recount(self.oks, Verdict::Ok);
        self.errors = recount(self.errors, Verdict::Error);

        self.state = match self.state {
            _ if self.errors > bounds.max_errors => State::Invalid,
            _ if self.oks >= bounds.min_ok => State::Valid,
            State::Init => State::Init,
            _ => State::Invalid,
        };
        self.state
    }
}
