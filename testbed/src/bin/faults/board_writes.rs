//! The writes of the mix that change boards, pay prizes, and ban or erase users.

use jiff::{Timestamp, ToSpan};
use rand::RngExt;
use ranknode_client::types::EventKind;
use serde_json::{Value, json};

use crate::money::currency_of;
use crate::writes::Caller;

impl Caller {
    pub async fn add_score(&mut self) -> Option<()> {
        let (member, points) = (self.any_user(), self.random.random_range(1..1_000));
        self.shared.write("SubmitScore", json!(["sums", member, points])).await?;
        *self.shared.history.lock().scores.entry(member).or_default() += points;
        Some(())
    }

    pub async fn moderate(&mut self) -> Option<()> {
        let member = self.unique_name();
        let expect = |score| {
            self.shared.history.lock().expect_read(
                "GetRanks",
                json!(["sums", [member]]),
                "/entries/0/score",
                score,
            );
        };
        expect(Value::Null);
        self.shared.write("SubmitScore", json!(["sums", member, 7])).await?;
        expect(json!(7));
        self.shared.write("SetScore", json!(["sums", member, 4])).await?;
        expect(json!(4));
        let steps = [
            ("BanMember", json!(["sums", member, true]), Value::Null),
            ("BanMember", json!(["sums", member, false]), json!(4)),
            ("RemoveScore", json!(["sums", member]), Value::Null),
        ];
        for (method, params, score) in steps.into_iter().take(self.random.random_range(0..=3)) {
            self.change(method, params).await?;
            expect(score);
        }
        Some(())
    }

    pub async fn use_own_board(&mut self) -> Option<()> {
        let board = self.unique_name();
        let expect = |total| {
            self.shared.history.lock().expect_read(
                "GetRange",
                json!([board, 0, 0]),
                "/total",
                total,
            );
        };
        expect(Value::Null);
        self.shared.write("CreateBoard", json!([board])).await?;
        expect(json!(0));
        self.shared.write("SubmitScore", json!([board, "only", 1])).await?;
        expect(json!(1));
        if self.random.random_ratio(3, 4) {
            self.change("DeleteBoard", json!([board])).await?;
            expect(Value::Null);
        }
        Some(())
    }

    pub async fn finalize(&mut self) -> Option<()> {
        let day = Timestamp::now() - (24 * self.random.random_range(2..900_i64)).hours();
        let period = self
            .shared
            .write("FinalizePeriod", json!(["days", day.strftime("%F").to_string()]))
            .await?;
        self.shared.history.lock().final_days.push(period["period"].as_str()?.to_owned());
        Some(())
    }

    pub async fn hold_tournament(&mut self) -> Option<()> {
        let (board, prize) = (self.unique_id(), self.random.random_range(1..1_000));
        let currency = currency_of(&board);
        let options = json!({ "currency": currency, "group_size": 2, "subscore": "asc", "ties": "shared", "max_submissions": 1 });
        self.shared.write("CreateBoard", json!([board, options])).await?;
        // A score that was applied twice would be refused. The first two tie, and the last leads a group.
        let members = ["one", "two", "three"];
        for member in members {
            self.shared.write("SubmitScore", json!([board, member, 5, { "subscore": 1 }])).await?;
        }
        self.shared
            .write(
                "UpdateBoard",
                json!([board, { "rewards": [{ "to_rank": 1, "amount": prize }] }]),
            )
            .await?;
        self.shared.write("FinalizeBoard", json!([board])).await?;
        for member in members {
            self.shared.history.lock().expect_event(
                EventKind::RewardDue,
                &board,
                Some(member),
                None,
                prize,
            );
        }
        for (member, is_first) in
            members.map(|member| (member, currency.is_none())).into_iter().chain([("one", false)])
        {
            let claim = self.shared.write("ClaimReward", json!([board, member])).await?;
            let mut history = self.shared.history.lock();
            if claim["first"] != is_first || claim["amount"] != prize {
                history.problems.push(format!("{member} claimed {claim} on {board}"));
            } else if is_first {
                history.expect_event(EventKind::RewardClaimed, &board, Some(member), None, prize);
            }
        }
        self.change("DeleteBoard", json!([board])).await?;
        self.shared.history.lock().expect_event(
            EventKind::BoardDeleted,
            &board,
            None,
            None,
            3 * prize,
        );
        Some(())
    }

    pub async fn ban_and_erase(&mut self) -> Option<()> {
        let user = self.unique_name();
        let expect = |score| {
            self.shared.history.lock().expect_read(
                "GetRanks",
                json!(["sums", [user]]),
                "/entries/0/score",
                score,
            );
        };
        self.shared.write("SubmitScore", json!(["sums", user, 7])).await?;
        for (banned, score) in [(true, Value::Null), (false, json!(7))] {
            self.change("BanUser", json!([user, banned])).await?;
            expect(score);
        }
        // An erasure walks every key, so it is rare.
        if self.random.random_ratio(1, 20)
            && let Ok(_permit) = self.shared.erasure_permits.try_acquire()
        {
            // One that was turned away may have begun, so it too is made again.
            while self.shared.write("EraseUser", json!([user])).await
                != Some(json!({ "done": true }))
            {
                self.shared.history.lock().problems.is_empty().then_some(())?;
            }
            expect(Value::Null);
        }
        Some(())
    }
}
