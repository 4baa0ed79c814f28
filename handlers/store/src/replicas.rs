//! How many replicas a write waits for with `--min-replicas auto`.
//!
//! A replica that stops confirming may have crashed. But it may also have been promoted, and then every further
//! write on its old master will be lost. The old master cannot tell which. So the number that writes wait for
//! rises at once, and falls only when it is clear that no failover is under way.

use std::time::{Duration, Instant};

use crate::server_info::ServerInfo;
use crate::topology::Opinion;

/// After this long, a failover would have shown. By default, a Cluster stops a master that is cut off after 15 s.
const DOUBT: Duration = Duration::from_secs(16);

/// A replica counts if it has what the master had between one and two of these ago.
const CATCH_UP_TIME: Duration = Duration::from_secs(2);

/// The replicas of one master.
pub(crate) struct Replicas {
    /// Those that must confirm a write.
    pub expected: u16,
    /// Those that were keeping up at the last look.
    pub present: u16,
    /// Since when fewer than `expected` have been.
    pub short_since: Option<Instant>,
    /// The offset that a replica must have reached, and the next such offset with its time.
    required_offset: u64,
    next_offset: (u64, Instant),
}

impl Replicas {
    pub fn new(server: &ServerInfo, now: Instant) -> Self {
        Self {
            expected: 0,
            present: 0,
            short_since: None,
            // A replica that is still loading its first copy is listed with the offset 0.
            required_offset: server.offset.min(1),
            next_offset: (server.offset, now),
        }
    }

    /// Takes in a look at the master. Returns whether it has given up on any replica.
    pub fn observe(&mut self, server: &ServerInfo, opinion: &Opinion, now: Instant) -> bool {
        if now - self.next_offset.1 >= CATCH_UP_TIME {
            (self.required_offset, self.next_offset) = (self.next_offset.0, (server.offset, now));
        }
        let keeping_up = server.replica_offsets.iter().filter(|&&at| at >= self.required_offset);
        self.present = keeping_up.count() as u16;
        let is_short = self.present < self.expected;
        let since = self.short_since.unwrap_or(now);
        let is_in_doubt = is_short
            && (opinion.is_master_silent
                || now - since < DOUBT && opinion.confirmed_at <= Some(since));
        self.short_since = is_in_doubt.then_some(since);
        if !is_in_doubt {
            self.expected = self.present;
        }
        is_short && !is_in_doubt
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is expected after each look, which is a second, the master's offset and its replicas' offsets.
    fn expected_after(looks: &[(u64, u64, &[u64])], confirmed_at: Option<u64>) -> Vec<u16> {
        let start = Instant::now();
        let at = |second| start + Duration::from_secs(second);
        let mut replicas = Replicas::new(&ServerInfo::default(), start);
        let look = |&(second, offset, offsets): &(u64, u64, &[u64])| {
            let server =
                ServerInfo { offset, replica_offsets: offsets.into(), ..Default::default() };
            replicas.observe(
                &server,
                &Opinion {
                    confirmed_at: confirmed_at.filter(|&then| then <= second).map(at),
                    ..Opinion::default()
                },
                at(second),
            );
            replicas.expected
        };
        looks.iter().map(look).collect()
    }

    #[test]
    fn a_new_replica_counts_at_once_and_a_lost_one_until_a_failover_would_have_shown() {
        let looks: [(_, _, &[_]); _] =
            [(0, 5, &[5]), (1, 5, &[5, 5]), (2, 5, &[5]), (17, 5, &[5]), (18, 5, &[5])];
        assert_eq!(expected_after(&looks, None), [1, 2, 2, 2, 1]);
    }

    #[test]
    fn the_sentinels_end_the_doubt_only_by_what_they_say_after_the_loss() {
        let looks: [(_, _, &[_]); _] = [(0, 5, &[5]), (2, 5, &[]), (4, 5, &[])];
        assert_eq!(expected_after(&looks, Some(1)), [1, 1, 1]);
        assert_eq!(expected_after(&looks, Some(3)), [1, 1, 0]);
    }

    #[test]
    fn the_doubt_lasts_as_long_as_the_sentinels_cannot_reach_the_master() {
        let (start, server) = (Instant::now(), ServerInfo::default());
        let mut replicas = Replicas { expected: 1, ..Replicas::new(&server, start) };
        for (second, is_master_silent, expected) in [(0, false, 1), (40, true, 1), (41, false, 0)] {
            let opinion = Opinion { is_master_silent, ..Opinion::default() };
            replicas.observe(&server, &opinion, start + Duration::from_secs(second));
            assert_eq!(replicas.expected, expected);
        }
    }

    #[test]
    fn a_replica_that_answers_but_is_stuck_is_given_up_and_counts_again_once_it_has_caught_up() {
        let looks: [(_, _, &[_]); _] =
            [(0, 5, &[5]), (2, 9, &[5]), (4, 9, &[5]), (20, 9, &[5]), (21, 9, &[9])];
        assert_eq!(expected_after(&looks, None), [1, 1, 1, 0, 1]);
    }
}
