//! Random operations on boards with random options, against a plain list.

use std::collections::{BTreeMap, BTreeSet};

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, index};
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::{one_node, request};

const LARGEST: i64 = (1 << 53) - 1;
const MEMBERS: usize = 20;
const LOADED_ROWS: usize = 3;

/// A method, its parameters, and its value or error code.
type Step = (&'static str, Value, Result<Value, u8>);

#[derive(Clone)]
struct Standing {
    /// The score and the subscore.
    result: [i64; 2],
    reached_at: usize,
    metadata: Value,
}

#[derive(Default)]
struct Model {
    board: String,
    options: Value,
    /// Given to every call that takes them, on a board with periods.
    at: Value,
    period: Value,
    standings: BTreeMap<String, Standing>,
    seats: Vec<String>,
    submissions: BTreeMap<String, u64>,
    banned: BTreeSet<String>,
    banned_users: BTreeSet<String>,
}

impl Model {
    fn draw(board: String, random: &mut StdRng) -> Self {
        let choices = json!({
            "order": ["desc", "asc"],
            "operator": ["best", "set", "sum"],
            "subscore": [null, "desc", "asc"],
            "ties": [null, "shared"],
            "group_size": [null, null, null, 1, 3, 7],
            "max_submissions": [null, null, 4, 12],
            "members": [null, null, "teams"],
            "reward_threshold": [null, 0, 1],
            "rewards": [null, [{ "to_rank": 1, "amount": 500 }, { "to_rank": 4, "amount": 100 }]],
        });
        let mut model = Self { board, options: json!({}), ..Self::default() };
        for (name, values) in choices.as_object().unwrap() {
            model.options[name] = values.as_array().unwrap().choose(random).unwrap().clone();
        }
        if random.random_ratio(1, 3) {
            let schedule = [
                ("period", json!("weekly")),
                ("every", json!(2)),
                ("starts_at", json!("2025-01-07T04:00:00Z")),
                ("ends_at", json!("2025-03-01T00:00:00Z")),
            ];
            schedule.into_iter().for_each(|(name, value)| model.options[name] = value);
            (model.at, model.period) = (json!("2025-02-01T00:00:00Z"), json!("2025-01-21"));
        }
        model
    }

    fn group_size(&self) -> Option<usize> {
        self.options["group_size"].as_u64().map(|size| size as usize)
    }

    fn group_of(&self, member: &str) -> Option<usize> {
        Some(self.seats.iter().position(|seated| seated == member)? / self.group_size()? + 1)
    }

    fn is_banned(&self, member: &str) -> bool {
        self.banned.contains(member)
            || self.options["members"] != "teams" && self.banned_users.contains(member)
    }

    /// The better result has the lower value.
    fn cost(&self, [score, subscore]: [i64; 2]) -> [i64; 2] {
        let signed =
            |value: i64, option| if self.options[option] == "desc" { -value } else { value };
        [signed(score, "order"), signed(subscore, "subscore")]
    }

    fn entries(&self, group: Option<usize>) -> Vec<Value> {
        let is_shown = |member: &str| !self.is_banned(member) && self.group_of(member) == group;
        let mut ranked: Vec<_> =
            self.standings.iter().filter(|(member, _)| is_shown(member)).collect();
        ranked.sort_by_key(|(_, standing)| (self.cost(standing.result), standing.reached_at));
        let entry = |(index, &(member, standing)): (usize, &(&String, &Standing))| {
            let first_equal = ranked.iter().position(|(_, other)| other.result == standing.result);
            let index = first_equal.filter(|_| self.options["ties"] == "shared").unwrap_or(index);
            let percentile = ((ranked.len() - index) * 10_000 / ranked.len()) as f64 / 100.0;
            let mut entry = json!({
                "rank": index + 1, "member": member, "score": standing.result[0],
                "percentile": percentile, "metadata": standing.metadata,
            });
            if !self.options["subscore"].is_null() {
                entry["subscore"] = standing.result[1].into();
            }
            group.into_iter().for_each(|group| entry["group"] = group.into());
            entry
        };
        ranked.iter().enumerate().map(entry).collect()
    }

    fn all_entries(&self) -> Vec<Value> {
        [None]
            .into_iter()
            .chain((1..=MEMBERS).map(Some))
            .flat_map(|group| self.entries(group))
            .collect()
    }

    fn entry_of(&self, member: &str) -> Option<Value> {
        self.entries(self.group_of(member)).into_iter().find(|entry| entry["member"] == member)
    }

    fn page<'a>(&self, total: usize, shown: impl Iterator<Item = &'a Value>) -> Result<Value, u8> {
        let mut page =
            json!({ "total": total, "period": self.period, "entries": shown.collect::<Vec<_>>() });
        if let Some(size) = self.group_size() {
            page["groups"] = self.seats.len().div_ceil(size).into();
        }
        Ok(page)
    }

    fn submit(&mut self, member: &str, mut next: Standing) -> Result<Value, u8> {
        let made = self.submissions.get(member).copied().unwrap_or(0);
        if self.is_banned(member) || self.options["max_submissions"].as_u64() == Some(made) {
            return Err(5);
        }
        if let Some(old) = self.standings.get(member).cloned() {
            match self.options["operator"].as_str().unwrap() {
                "sum" => next.result = [0, 1].map(|part| next.result[part] + old.result[part]),
                "best" if self.cost(next.result) > self.cost(old.result) => next = old.clone(),
                _ => {}
            }
            next.reached_at =
                if next.result == old.result { old.reached_at } else { next.reached_at };
        }
        if next.result.iter().any(|part| part.abs() > LARGEST) {
            return Err(6);
        }
        self.submissions.insert(member.to_owned(), made + 1);
        self.store(member, next);
        Ok(self.entry_of(member).unwrap())
    }

    /// Returns whether the member is new.
    fn store(&mut self, member: &str, mut next: Standing) -> bool {
        if !self.seats.iter().any(|seated| seated == member) {
            self.seats.push(member.to_owned());
        }
        if let Some(old) = self.standings.get(member).filter(|_| next.metadata.is_null()) {
            next.metadata = old.metadata.clone();
        }
        self.standings.insert(member.to_owned(), next).is_none()
    }

    fn correct(
        &mut self,
        member: &str,
        mut next: Standing,
        has_subscore: bool,
    ) -> Result<Value, u8> {
        if self.is_banned(member) {
            return Err(5);
        } else if let Some(old) = self.standings.get(member) {
            next.reached_at = old.reached_at;
            next.result[1] = if has_subscore { next.result[1] } else { old.result[1] };
        }
        self.store(member, next);
        Ok(self.entry_of(member).unwrap())
    }

    fn member(&self, number: usize) -> String {
        format!("玩 {} {number}", self.board)
    }

    /// A result, and the subscore that is given for it.
    fn any_result(&self, random: &mut StdRng, now: usize) -> (Standing, Option<i64>) {
        // Few values, so that there are many ties, and some at the ends of the range.
        let [score, subscore] = [2, 1].map(|most: i64| {
            random.random_range(-most..=most)
                * if random.random_ratio(1, 8) { LARGEST / most } else { 1 }
        });
        let subscore = (!self.options["subscore"].is_null() && random.random()).then_some(subscore);
        let metadata = if random.random() { json!({ "step": now }) } else { Value::Null };
        (Standing { result: [score, subscore.unwrap_or(0)], reached_at: now, metadata }, subscore)
    }

    fn any_score(&mut self, member: &str, random: &mut StdRng, now: usize) -> Step {
        let (next, subscore) = self.any_result(random, now);
        let (score, mut options) =
            (next.result[0], json!({ "metadata": next.metadata, "subscore": subscore }));
        if random.random_ratio(1, 5) {
            options["period"] = self.period.clone();
            let outcome = self.correct(member, next, subscore.is_some());
            return ("SetScore", json!([self.board, member, score, options]), outcome);
        }
        options["at"] = self.at.clone();
        ("SubmitScore", json!([self.board, member, score, options]), self.submit(member, next))
    }

    fn any_load(&mut self, random: &mut StdRng, now: usize) -> Step {
        let (mut rows, mut new_count) = (Vec::new(), 0);
        for (place, number) in index::sample(random, MEMBERS, LOADED_ROWS).into_iter().enumerate() {
            let (member, (next, subscore)) =
                (self.member(number), self.any_result(random, now + place));
            rows.push(json!({ "member": member, "score": next.result[0], "subscore": subscore, "metadata": next.metadata }));
            new_count += i64::from(self.store(&member, next));
        }
        ("LoadScores", json!([self.board, rows, { "period": self.period }]), Ok(new_count.into()))
    }

    /// Makes a random call on the model.
    fn step(&mut self, random: &mut StdRng, now: usize) -> Step {
        let (start, count) = (random.random_range(0..6), random.random_range(0..8));
        let [member, friend, other] =
            [(); 3].map(|()| self.member(random.random_range(0..MEMBERS)));
        let (board, period) = (self.board.clone(), json!({ "period": self.period }));
        match random.random_range(0..34) {
            0 | 1 => {
                let had_score = self.standings.remove(&member).is_some();
                ("RemoveScore", json!([board, member, period]), Ok(had_score.into()))
            }
            2 => ("BanMember", json!([board, member, true]), Ok(self.banned.insert(member).into())),
            3..6 => {
                ("BanMember", json!([board, member, false]), Ok(self.banned.remove(&member).into()))
            }
            6 => ("BanUser", json!([member, true]), Ok(self.banned_users.insert(member).into())),
            7..10 => {
                ("BanUser", json!([member, false]), Ok(self.banned_users.remove(&member).into()))
            }
            10..13 => {
                let group = self.group_size().map(|_| random.random_range(1..5));
                let (entries, options) =
                    (self.entries(group), json!({ "period": self.period, "group": group }));
                let page = self.page(entries.len(), entries.iter().skip(start).take(count));
                ("GetRange", json!([board, start, count, options]), page)
            }
            13..16 => {
                let entries = self.entries(self.group_of(&member));
                let index = entries.iter().position(|entry| entry["member"] == member);
                let first = index.map(|index| {
                    index.saturating_sub(count / 2).min(entries.len().saturating_sub(count))
                });
                let shown = entries.iter().skip(first.unwrap_or(entries.len())).take(count);
                (
                    "GetAround",
                    json!([board, member, count, period]),
                    self.page(entries.len(), shown),
                )
            }
            16 | 17 => {
                let (friends, entries) =
                    ([member, friend, other].map(Value::from), self.all_entries());
                let shown = entries.iter().filter(|entry| friends.contains(&entry["member"]));
                ("GetRanks", json!([board, friends, period]), self.page(entries.len(), shown))
            }
            18 => self.any_load(random, now),
            19 => {
                self.options["members"] = ["users", "teams"].choose(random).copied().into();
                (
                    "UpdateBoard",
                    json!([board, { "members": self.options["members"] }]),
                    Ok(board.into()),
                )
            }
            _ => self.any_score(&member, random, now),
        }
    }

    /// The rank and the amount of the member's prize.
    fn prize_of(&self, member: &str) -> Option<Value> {
        let rank = self.entry_of(member)?["rank"].as_u64();
        let cost = |score| self.cost([score, 0])[0];
        let (score, threshold) =
            (self.standings[member].result[0], self.options["reward_threshold"].as_i64());
        (cost(score) <= cost(threshold.unwrap_or(score))).then_some(())?;
        let reward = self.options["rewards"]
            .as_array()?
            .iter()
            .find(|reward| rank <= reward["to_rank"].as_u64());
        Some(json!([rank, reward?["amount"]]))
    }
}

#[test]
fn a_board_with_any_options_behaves_as_a_plain_list_does() {
    let (_redis, _node, mut wire) = one_node();
    for seed in 0..60 {
        let mut random = StdRng::seed_from_u64(seed);
        let mut model = Model::draw(seed.to_string(), &mut random);
        wire.ok("CreateBoard", json!([model.board, model.options]));
        for round in 0..12 {
            // Pipelined, so that reads and writes share a batch.
            let steps: Vec<_> = (0..25)
                .map(|step| model.step(&mut random, (round * 25 + step) * LOADED_ROWS))
                .collect();
            let requests: Vec<_> =
                steps.iter().map(|(method, params, _)| request(method, params.clone())).collect();
            for ((method, params, expected), reply) in
                steps.into_iter().zip(wire.exchange_all(&requests))
            {
                let outcome = match reply["errorcode"].as_u64().unwrap() {
                    0 if method == "UpdateBoard" => Ok(reply["data"][0]["board"].clone()),
                    0 => Ok(reply["data"][0].clone()),
                    code => Err(code as u8),
                };
                assert_eq!(
                    outcome, expected,
                    "{}, round {round}: {method} {params}",
                    model.options
                );
            }
        }
        wire.ok("FinalizeBoard", json!([model.board]));
        for member in (0..MEMBERS).map(|number| model.member(number)) {
            let claim =
                wire.ok("ClaimReward", json!([model.board, member, { "period": model.period }]));
            let prize = (!claim.is_null()).then(|| json!([claim["rank"], claim["amount"]]));
            assert_eq!(prize, model.prize_of(&member), "{}: {member}", model.options);
        }
    }
}
