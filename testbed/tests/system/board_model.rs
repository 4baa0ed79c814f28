//! Random operations on every kind of board, against a plain list.

use std::collections::{BTreeMap, BTreeSet};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::one_node;

const LARGEST: i64 = (1 << 53) - 1;

#[derive(Default)]
struct Model {
    is_descending: bool,
    operator: &'static str,
    /// By member: the score, when it was reached, and the metadata.
    scores: BTreeMap<String, (i64, usize, Value)>,
    banned: BTreeSet<String>,
}

impl Model {
    fn entries(&self) -> Vec<Value> {
        let mut ranked: Vec<_> =
            self.scores.iter().filter(|(member, _)| !self.banned.contains(*member)).collect();
        ranked.sort_by_key(|(_, (score, reached, _))| {
            (if self.is_descending { -score } else { *score }, *reached)
        });
        let total = ranked.len();
        let entry = |(index, (member, (score, _, metadata))): (
            usize,
            (_, &(i64, usize, Value)),
        )| {
            let percentile = ((total - index) * 10_000 / total) as f64 / 100.0;
            json!({ "rank": index + 1, "member": member, "score": score, "percentile": percentile, "metadata": metadata })
        };
        ranked.into_iter().enumerate().map(entry).collect()
    }

    /// The entry, or the error code.
    fn submit(
        &mut self,
        member: &str,
        given: i64,
        metadata: Value,
        now: usize,
    ) -> Result<Value, u8> {
        if self.banned.contains(member) {
            return Err(5);
        }
        let mut next = (given, now, metadata);
        if let Some(old) = self.scores.get(member).cloned() {
            let is_worse = if self.is_descending { given < old.0 } else { given > old.0 };
            match self.operator {
                "sum" => next.0 += old.0,
                "best" if is_worse => next = old.clone(),
                _ => {}
            }
            next.1 = if next.0 == old.0 { old.1 } else { now };
            next.2 = if next.2.is_null() { old.2 } else { next.2 };
        }
        if next.0.abs() > LARGEST {
            return Err(6);
        }
        self.scores.insert(member.to_owned(), next);
        Ok(self.entries().into_iter().find(|entry| entry["member"] == member).unwrap())
    }

    /// Makes a random call on the model. Returns its method, its parameters after the board, and its outcome.
    fn step(
        &mut self,
        random: &mut StdRng,
        now: usize,
    ) -> (&'static str, Value, Result<Value, u8>) {
        let (start, count) = (random.random_range(0..15), random.random_range(0..8));
        let [member, friend, other] =
            [(); 3].map(|()| format!("玩 {}", random.random_range(0..20)));
        let entries = self.entries();
        let page = |shown: Vec<&Value>| {
            Ok(json!({ "total": entries.len(), "period": null, "entries": shown }))
        };
        match random.random_range(0..20) {
            0 => ("RemoveScore", json!([member]), Ok(self.scores.remove(&member).is_some().into())),
            1 => ("BanMember", json!([member, true]), Ok(self.banned.insert(member).into())),
            2..5 => ("BanMember", json!([member, false]), Ok(self.banned.remove(&member).into())),
            5..7 => (
                "GetRange",
                json!([start, count]),
                page(entries.iter().skip(start).take(count).collect()),
            ),
            7..9 => {
                let index = entries.iter().position(|entry| entry["member"] == member);
                let first = index.map(|index| {
                    index.saturating_sub(count / 2).min(entries.len().saturating_sub(count))
                });
                let shown = entries.iter().skip(first.unwrap_or(entries.len())).take(count);
                ("GetAround", json!([member, count]), page(shown.collect()))
            }
            9 => {
                let friends = [member, friend, other].map(Value::from);
                let shown = entries.iter().filter(|entry| friends.contains(&entry["member"]));
                ("GetRanks", json!([friends]), page(shown.collect()))
            }
            _ => {
                // Few values, so that there are many ties, and some at the ends of the range.
                let score = random.random_range(-2..=2)
                    * if random.random_ratio(1, 8) { LARGEST / 2 } else { 1 };
                let metadata = if random.random() { json!({ "step": now }) } else { Value::Null };
                let params = json!([member, score, { "metadata": metadata }]);
                ("SubmitScore", params, self.submit(&member, score, metadata, now))
            }
        }
    }
}

#[test]
fn every_kind_of_board_behaves_as_a_plain_list_does() {
    let (_redis, _node, mut wire) = one_node();
    let kinds = ["desc", "asc"]
        .into_iter()
        .flat_map(|order| ["best", "set", "sum"].map(|operator| (order, operator)));
    for (seed, (order, operator)) in (0..).zip(kinds) {
        let mut random = StdRng::seed_from_u64(seed);
        let mut model = Model { is_descending: order == "desc", operator, ..Model::default() };
        wire.ok("CreateBoard", json!([seed, { "order": order, "operator": operator }]));
        for round in 0..40 {
            // Pipelined, so that reads and writes share a batch.
            let steps: Vec<_> =
                (0..25).map(|step| model.step(&mut random, round * 25 + step)).collect();
            let request = |(method, params, _): &(_, Value, _)| {
                json!({ "func_name": method, "params": ([&[json!(seed)], &params.as_array().unwrap()[..]].concat()) }).to_string()
            };
            wire.send(steps.iter().map(request).collect::<String>());
            for (method, params, expected) in steps {
                let reply = wire.reply();
                let outcome = match reply["errorcode"].as_u64().unwrap() {
                    0 => Ok(reply["data"][0].clone()),
                    code => Err(code as u8),
                };
                assert_eq!(outcome, expected, "seed {seed}, round {round}: {method} {params}");
            }
        }
    }
}
