//! Cuts an amount into shares.

use rand::seq::{SliceRandom, index};
use rand::{Rng, RngExt};
use ranknode_protocol::types::Split;
use ranknode_protocol::{CallError, ErrorCode, limits};

/// The rounds of `by_pairs`. It starts from an equal split, and each round about halves that split's
/// influence on the result.
const MIXING_ROUNDS: usize = 24;

/// The fewest and the most cents that a share may have.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub least: i64,
    pub most: i64,
}

impl Bounds {
    /// The nearest bounds within which `amount` can make `count` shares.
    pub fn widened_for(self, amount: i64, count: i64) -> Self {
        Self {
            least: self.least.min(amount / count),
            most: self.most.max((amount + count - 1) / count),
        }
    }
}

/// `count` shares within `bounds` that sum to `amount`, with no position luckier than another.
pub(super) fn shares(
    split: Split,
    amount: i64,
    count: i64,
    bounds: Bounds,
    random: &mut impl Rng,
) -> Result<Vec<i64>, CallError> {
    let Bounds { least, most } = bounds;
    let cannot = |bound: &str, cents: i64| {
        let unit = if cents == 1 { "cent" } else { "cents" };
        let cause =
            format!("{amount} cents cannot make {count} shares of at {bound} {cents} {unit}");
        Err(ErrorCode::ParameterNotMatch.because(cause))
    };
    if least > most {
        return Err(ErrorCode::ParameterNotMatch.because("min_share must not be above max_share"));
    } else if count.saturating_mul(least) > amount {
        return cannot("least", least);
    } else if count.saturating_mul(most) < amount {
        return cannot("most", most);
    } else if count > limits::SHARES {
        return Err(ErrorCode::LimitExceeded
            .because(format!("the envelope has {count} shares: the limit is {}", limits::SHARES)));
    }
    let largest_possible = amount - (count - 1) * least;
    Ok(match split {
        Split::Equal => equal(amount, count, random),
        _ if most < largest_possible => by_pairs(amount, count, bounds, random),
        _ => {
            let shares = at_random_cuts(amount - count * (least - 1), count, random);
            shares.into_iter().map(|share| share + least - 1).collect()
        }
    })
}

/// The odd cents go to random positions.
fn equal(amount: i64, count: i64, random: &mut impl Rng) -> Vec<i64> {
    let share = |position| amount / count + i64::from(position < amount % count);
    let mut shares: Vec<_> = (0..count).map(share).collect();
    shares.shuffle(random);
    shares
}

/// Cuts the row of cents at distinct random gaps, which makes every split equally likely.
fn at_random_cuts(amount: i64, count: i64, random: &mut impl Rng) -> Vec<i64> {
    let gaps = index::sample(random, amount as usize - 1, count as usize - 1);
    let mut cuts: Vec<_> = gaps.iter().map(|gap| gap as i64 + 1).chain([0, amount]).collect();
    cuts.sort_unstable();
    cuts.array_windows().map(|[before, after]| after - before).collect()
}

/// Pairs the shares at random, and splits each pair's cents afresh within the bounds, round after round.
///
/// That is a Gibbs sampler, which tends to make every split within the bounds equally likely. Drawing splits
/// until one fits would be exact, but with tight bounds would never end.
fn by_pairs(
    amount: i64,
    count: i64,
    Bounds { least, most }: Bounds,
    random: &mut impl Rng,
) -> Vec<i64> {
    let mut shares = equal(amount, count, random);
    for _ in 0..MIXING_ROUNDS {
        for [one, other] in shares.as_chunks_mut().0 {
            let cents = *one + *other;
            *one = random.random_range(least.max(cents - most)..=most.min(cents - least));
            *other = cents - *one;
        }
        shares.shuffle(random);
    }
    shares
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use rand::SeedableRng;
    use rand::rngs::StdRng;

    use super::*;

    const UNBOUNDED: Bounds = Bounds { least: 1, most: i64::MAX };

    #[test]
    fn shares_are_positive_and_sum_exactly() {
        let random = &mut StdRng::seed_from_u64(1);
        for (amount, count) in [(100, 18), (1, 1), (10, 10), (limits::EXACT_INTEGER, 1_000)] {
            for split in [Split::Random, Split::Equal] {
                let shares = shares(split, amount, count, UNBOUNDED, random).unwrap();
                assert_eq!((shares.len() as i64, shares.iter().sum()), (count, amount));
                assert!(shares.iter().all(|&share| share >= 1));
            }
        }
    }

    #[test]
    fn bounded_shares_are_within_their_bounds_and_sum_exactly() {
        let random = &mut StdRng::seed_from_u64(4);
        for _ in 0..300 {
            let (count, least) = (random.random_range(1..60), random.random_range(1..50));
            let bounds = Bounds { least, most: least + random.random_range(0..50) };
            let amount = random.random_range(count * least..=count * bounds.most);
            for split in [Split::Random, Split::Equal] {
                let shares = shares(split, amount, count, bounds, random).unwrap();
                assert_eq!((shares.len() as i64, shares.iter().sum()), (count, amount));
                assert!(
                    shares.iter().all(|share| (least..=bounds.most).contains(share)),
                    "{shares:?}"
                );
            }
        }
    }

    #[test]
    fn every_split_is_equally_likely() {
        let within = |least, most| Bounds { least, most };
        // Each row ends with the number of ways in which its cents make 3 shares.
        for (split, cents, bounds, ways) in [
            (Split::Random, 7, UNBOUNDED, 15),
            (Split::Equal, 7, UNBOUNDED, 3),
            (Split::Random, 9, within(2, i64::MAX), 10),
            (Split::Random, 9, within(1, 4), 10),
            (Split::Random, 10, within(2, 5), 12),
        ] {
            let random = &mut StdRng::seed_from_u64(2);
            let mut seen = HashMap::new();
            for _ in 0..ways * 2_000 {
                *seen.entry(shares(split, cents, 3, bounds, random).unwrap()).or_insert(0) += 1;
            }
            assert_eq!(seen.len(), ways);
            assert!(seen.values().all(|times| (1_850..2_150).contains(times)), "{seen:?}");
        }
    }

    /// With the mean in the middle of the bounds, a share of a large envelope is as likely to be any size.
    #[test]
    fn the_shares_of_a_large_envelope_fill_their_bounds_evenly() {
        let (random, bounds) = (&mut StdRng::seed_from_u64(5), Bounds { least: 100, most: 199 });
        let mut by_tenth = [0; 10];
        for share in shares(Split::Random, 2_990_000, 20_000, bounds, random).unwrap() {
            by_tenth[share as usize / 10 - 10] += 1;
        }
        assert!(by_tenth.iter().all(|shares| (1_850..2_150).contains(shares)), "{by_tenth:?}");
    }

    #[test]
    fn no_position_is_luckier() {
        for bounds in [UNBOUNDED, Bounds { least: 5_000, most: 20_000 }] {
            let random = &mut StdRng::seed_from_u64(3);
            let (mut cents, mut wins) = ([0; 10], [0; 10]);
            for _ in 0..20_000 {
                let shares = shares(Split::Random, 100_000, 10, bounds, random).unwrap();
                wins[(0..10).max_by_key(|&position| shares[position]).unwrap()] += 1;
                cents.iter_mut().zip(shares).for_each(|(sum, share)| *sum += share);
            }
            assert!(cents.iter().all(|sum| (9_750..10_250).contains(&(sum / 20_000))), "{cents:?}");
            assert!(wins.iter().all(|times| (1_850..2_150).contains(times)), "{wins:?}");
        }
    }
}
