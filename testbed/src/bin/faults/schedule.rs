//! Deals out kinds of fault, and keeps track of those that have happened.

use std::fmt::Debug;

use rand::rngs::StdRng;
use rand::seq::SliceRandom;

/// A fault can miss its moment, as when healing ends before the healers are killed. It gets this many tries.
const TRIES: usize = 5;

/// Every kind comes once, in a random order, before any comes again.
pub struct Schedule<T> {
    kinds: Vec<T>,
    waiting: Vec<T>,
    turns: usize,
    pub happened: Vec<T>,
}

impl<T: Copy + Debug + PartialEq> Schedule<T> {
    pub fn of(kinds: Vec<T>) -> Self {
        Self { kinds, waiting: Vec::new(), turns: 0, happened: Vec::new() }
    }

    /// Gives the next kind to `inflict`, which returns whether the fault did happen.
    pub fn inflict_next(
        &mut self,
        random: &mut StdRng,
        mut inflict: impl FnMut(T, &mut StdRng) -> bool,
    ) {
        if self.waiting.is_empty() {
            self.kinds.shuffle(random);
            self.waiting.extend(&self.kinds);
        }
        let kind = self.waiting.pop().unwrap();
        self.turns += 1;
        self.happened.extend((0..TRIES).any(|_| inflict(kind, random)).then_some(kind));
    }

    /// Whether some kind has not had its turn yet.
    pub fn is_in_first_round(&self) -> bool {
        self.turns < self.kinds.len()
    }

    /// A problem for each kind that has never happened.
    pub fn gaps(&self) -> impl Iterator<Item = String> {
        let missing = self.kinds.iter().filter(|kind| !self.happened.contains(kind));
        missing.map(|kind| format!("the fault {kind:?} never happened"))
    }
}
