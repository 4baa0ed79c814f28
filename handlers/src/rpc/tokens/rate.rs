//! Holds a token to its calls a second, with a second's burst.

use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const SECOND: Duration = Duration::from_secs(1);

/// Stores the time by which the calls so far would have been made at the steady rate.
#[derive(Default)]
pub(super) struct RateLimiter(Mutex<Option<Instant>>);

impl RateLimiter {
    /// Counts a call, unless it is one too many.
    pub fn admits(&self, rate: NonZeroU32) -> bool {
        self.admits_at(rate, Instant::now())
    }

    /// Counts calls that belong to one which has just been admitted.
    pub fn book(&self, rate: NonZeroU32, count: u32) {
        self.0.lock().iter_mut().for_each(|until| *until += SECOND / rate.get() * count);
    }

    fn admits_at(&self, rate: NonZeroU32, now: Instant) -> bool {
        let mut booked_until = self.0.lock();
        let next = booked_until.map_or(now, |until| until.max(now)) + SECOND / rate.get();
        let is_admitted = next <= now + SECOND;
        if is_admitted {
            *booked_until = Some(next);
        }
        is_admitted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_one_second_of_calls_however_long_the_token_was_idle() {
        let (limiter, start, rate) =
            (RateLimiter::default(), Instant::now(), NonZeroU32::new(30).unwrap());
        let admitted_at = |millis| {
            let now = start + Duration::from_millis(millis);
            (0..100).filter(|_| limiter.admits_at(rate, now)).count()
        };
        assert_eq!([0, 10, 100, 600, 60_000].map(admitted_at), [30, 0, 3, 15, 30]);
    }
}
