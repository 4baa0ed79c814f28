//! A limit on the bytes that all connections together may have buffered.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What a connection may buffer without asking, so that ordinary calls go on when a budget is spent.
const FREE_BYTES: usize = 16 << 10;

#[derive(Clone)]
pub struct Budget {
    limit: usize,
    used: Arc<AtomicUsize>,
}

/// One buffer's share. A buffer keeps its memory until it is empty, so a lease only grows until then.
pub struct Lease {
    budget: Budget,
    bytes: usize,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: Arc::default() }
    }

    pub fn lease(&self) -> Lease {
        Lease { budget: self.clone(), bytes: 0 }
    }
}

impl Lease {
    /// Covers a buffer of `length` bytes, unless that takes more than the budget has left.
    pub fn cover(&mut self, length: usize) -> bool {
        if length <= self.bytes.max(FREE_BYTES) {
            return true;
        }
        let Budget { limit, used } = &self.budget;
        let add = |used| Some(used + length - self.bytes).filter(|used| used <= limit);
        let is_covered = used.fetch_update(Relaxed, Relaxed, add).is_ok();
        if is_covered {
            self.bytes = length;
        }
        is_covered
    }

    /// Whether over half of the budget is in use.
    pub fn is_scarce(&self) -> bool {
        self.budget.used.load(Relaxed) > self.budget.limit / 2
    }

    pub fn limit_in_mib(&self) -> usize {
        self.budget.limit >> 20
    }

    pub fn release(&mut self) {
        if self.bytes > 0 {
            self.budget.used.fetch_sub(std::mem::take(&mut self.bytes), Relaxed);
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.release();
    }
}
