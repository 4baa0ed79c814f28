"""A typed function for each method. Generated from the method table by scripts/generate. Do not edit."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, TypeVar, Unpack, cast, overload

from . import types
from ._call import Call, joined
from ._request import CallOptions, Remove, given

_T = TypeVar("_T")
_T1 = TypeVar("_T1")
_T2 = TypeVar("_T2")
_T3 = TypeVar("_T3")
_T4 = TypeVar("_T4")
_T5 = TypeVar("_T5")
_T6 = TypeVar("_T6")

READ_ONLY_METHODS = {
    "ListAdminCalls",
    "GetRange",
    "GetAround",
    "GetRanks",
    "IsMemberBanned",
    "ListBannedMembers",
    "GetStandings",
    "ListRewards",
    "PreviewPeriods",
    "GetBoard",
    "ListBoards",
    "ListPeriods",
    "GetEnvelope",
    "GetGrab",
    "ListGrabs",
    "ListEnvelopes",
    "ReadEvents",
    "ListEvents",
    "Ping",
    "ListMethods",
    "GetAccess",
    "GetCallStats",
    "Status",
    "GetLevelCurve",
    "GetPlayerByLvRank",
    "GetPlayer",
    "GetStock",
    "GetCart",
    "GetHold",
    "ListHolds",
    "ListStock",
    "IsUserBanned",
    "ListBannedUsers",
    "GetBalances",
    "ListCurrencies",
}


class Methods(ABC):
    @abstractmethod
    def _call_as(
        self, method: str, params: list[Any], decode: Callable[[Any], _T], call: CallOptions
    ) -> _T: ...

    def run(self, typed: Call[_T], /, **call: Unpack[CallOptions]) -> _T:
        """Makes a call from `ranknode.calls`, or from the file that your own node has generated."""
        return self._call_as(typed.method, typed.params, typed.decode, call)

    @overload
    def atomic(self, call_1: Call[_T1], /, **call: Unpack[CallOptions]) -> tuple[_T1]: ...
    @overload
    def atomic(self, call_1: Call[_T1], call_2: Call[_T2], /, **call: Unpack[CallOptions]) -> tuple[_T1, _T2]: ...
    @overload
    def atomic(self, call_1: Call[_T1], call_2: Call[_T2], call_3: Call[_T3], /, **call: Unpack[CallOptions]) -> tuple[_T1, _T2, _T3]: ...
    @overload
    def atomic(self, call_1: Call[_T1], call_2: Call[_T2], call_3: Call[_T3], call_4: Call[_T4], /, **call: Unpack[CallOptions]) -> tuple[_T1, _T2, _T3, _T4]: ...
    @overload
    def atomic(self, call_1: Call[_T1], call_2: Call[_T2], call_3: Call[_T3], call_4: Call[_T4], call_5: Call[_T5], /, **call: Unpack[CallOptions]) -> tuple[_T1, _T2, _T3, _T4, _T5]: ...
    @overload
    def atomic(self, call_1: Call[_T1], call_2: Call[_T2], call_3: Call[_T3], call_4: Call[_T4], call_5: Call[_T5], call_6: Call[_T6], /, **call: Unpack[CallOptions]) -> tuple[_T1, _T2, _T3, _T4, _T5, _T6]: ...
    @overload
    def atomic(self, *calls: Call[Any], **call: Unpack[CallOptions]) -> tuple[Any, ...]: ...
    def atomic(self, *calls: Call[Any], **call: Unpack[CallOptions]) -> tuple[Any, ...]:
        """Makes 1 to 100 such calls in order, all or none, and returns their values."""
        return self.run(joined(calls), **call)

    def list_admin_calls(
        self,
        *,
        cursor: str | None = None,
        count: int | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        **call: Unpack[CallOptions],
    ) -> types.AdminCallPage:
        """Lists the store's last 100,000 admin writes, newest first, with who made each and how it
        ended.

        They include `RefundHold`, and a `SetPlayer` that sets a level or exp under a token that
        has a name.

        A page can be short, or even empty, so go on until `next` is `null`.

        :param cursor: The `next` of the page before.
        :param count: The most rows. 100 by default.
        :param since: At this time or later.
        :param until: Before this time.
        """
        return self._call_as(
            "ListAdminCalls",
            [*given(cursor=cursor, count=count, since=since, until=until)],
            lambda value: types.AdminCallPage._from_json(value),
            call,
        )

    def submit_score(
        self,
        board: types.Name,
        member: types.Name,
        score: int,
        *,
        metadata: Any | None = None,
        at: datetime | None = None,
        subscore: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Entry:
        """Submits a score, which the board's operator applies. Returns the member's entry.

        Ties go to the first to reach the score, and a call that changes no score changes no rank.
        An `at` up to 5 minutes ahead counts as now.

        Errorcodes: 3 if `at` is over 5 minutes ahead. 4 if there is no such board. 5 if the
        member is banned or has used up `max_submissions`, the time is outside the board's, the
        period is final or no longer kept, or the board is `lv`. 6 if a sum would pass 2^53 - 1.

        :param metadata: Any JSON but `null`, up to 2 KiB. It replaces the stored one, unless
        `best` discards the score.
        :param at: When the score was made, which puts a late one in its own period. Now by
        default.
        :param subscore: Orders equal scores, on a board that has subscores. 0 by default.
        """
        return self._call_as(
            "SubmitScore",
            [board, member, score, *given(metadata=metadata, at=at, subscore=subscore)],
            lambda value: types.Entry._from_json(value),
            call,
        )

    def get_range(
        self,
        board: types.Name,
        start: int,
        count: int,
        *,
        period: str | None = None,
        group: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Page:
        """Returns up to `count` entries from index `start`, where 0 is the leader. A league needs
        `group`.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.

        :param period: The period's name. The current one by default.
        :param group: The group, from 1, which a league needs.
        """
        return self._call_as(
            "GetRange",
            [board, start, count, *given(period=period, group=group)],
            lambda value: types.Page._from_json(value),
            call,
        )

    def get_around(
        self,
        board: types.Name,
        member: types.Name,
        count: int,
        *,
        period: str | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Page:
        """Returns `count` entries with the member in the middle, or as near it as the board's ends
        allow.

        In a league they are of the member's group. There are no entries if the member has no
        rank.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.

        :param period: The period's name. The current one by default.
        """
        return self._call_as(
            "GetAround",
            [board, member, count, *given(period=period)],
            lambda value: types.Page._from_json(value),
            call,
        )

    def get_ranks(
        self,
        board: types.Name,
        members: Sequence[types.Name],
        *,
        period: str | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Page:
        """Returns the entries of these members in rank order, leaving out those with no rank.

        In a league they are sorted by group, and then by rank.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.

        :param period: The period's name. The current one by default.
        """
        return self._call_as(
            "GetRanks",
            [board, members, *given(period=period)],
            lambda value: types.Page._from_json(value),
            call,
        )

    def remove_score(
        self,
        board: types.Name,
        member: types.Name,
        *,
        period: str | None = None,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Removes a member's score from one period. Returns `false` if there was none.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
        5 if the period is final, or the board is `lv`.

        :param period: The period's name. The current one by default.
        """
        return self._call_as(
            "RemoveScore",
            [board, member, *given(period=period)],
            lambda value: cast("bool", value),
            call,
        )

    def ban_member(
        self,
        board: types.Name,
        member: types.Name,
        banned: bool,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Bans a member from a board, or lifts the ban. Returns `false` if that was so already.

        A ban hides the member from every period that is not final, and refuses their scores.
        Lifting it gives back their places. On `lv` it also hides the player from
        `GetPlayerByLvRank`.

        Errorcodes: 4 if there is no such board.
        """
        return self._call_as(
            "BanMember",
            [board, member, banned],
            lambda value: cast("bool", value),
            call,
        )

    def is_member_banned(
        self,
        board: types.Name,
        member: types.Name,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Returns whether `BanMember` has banned a member from a board. `IsUserBanned` tells of the
        other kind of ban.

        Errorcodes: 4 if there is no such board.
        """
        return self._call_as(
            "IsMemberBanned",
            [board, member],
            lambda value: cast("bool", value),
            call,
        )

    def list_banned_members(
        self,
        board: types.Name,
        *,
        cursor: str | None = None,
        count: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.BanPage:
        """Lists the members whom `BanMember` has banned from a board, in no order.

        A page can have fewer or more than `count`, so go on until `next` is `null`. If bans
        change meanwhile, a member may be listed twice.

        Errorcodes: 4 if there is no such board.

        :param cursor: The `next` of the page before.
        :param count: About how many rows. 100 by default.
        """
        return self._call_as(
            "ListBannedMembers",
            [board, *given(cursor=cursor, count=count)],
            lambda value: types.BanPage._from_json(value),
            call,
        )

    def set_score(
        self,
        board: types.Name,
        member: types.Name,
        score: int,
        *,
        period: str | None = None,
        subscore: int | None = None,
        metadata: Any | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Entry:
        """Corrects a member's score, whatever the board's operator. Returns the member's entry.

        The member keeps their arrival, by which ties rank, and uses no submission. A member who
        has no score gets this one.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
        5 if the member is banned, the period is final, or the board is `lv`.

        :param period: The period's name. The current one by default.
        :param subscore: The subscore, on a board that has them. The stored one by default.
        :param metadata: Any JSON but `null`, up to 2 KiB. The stored one by default.
        """
        return self._call_as(
            "SetScore",
            [board, member, score, *given(period=period, subscore=subscore, metadata=metadata)],
            lambda value: types.Entry._from_json(value),
            call,
        )

    def load_scores(
        self,
        board: types.Name,
        rows: Sequence[types.LoadedScore],
        *,
        period: str | None = None,
        **call: Unpack[CallOptions],
    ) -> int:
        """Stores up to 1,000 scores at once, as `ranknode-cli load` does. Returns how many of the
        members are new.

        Each replaces the member's score, whatever the board's operator, and uses no submission.
        Each is a new arrival, so equal scores rank in the order of the rows. A banned member's
        score stays hidden.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
        5 if the period is final, a `group` is full or is not the member's own, or the board is
        `lv`.

        :param period: The period's name. The current one by default.
        """
        return self._call_as(
            "LoadScores",
            [board, rows, *given(period=period)],
            lambda value: cast("int", value),
            call,
        )

    def get_standings(
        self,
        member: types.Name,
        *,
        boards: Sequence[types.Name] | None = None,
        **call: Unpack[CallOptions],
    ) -> list[types.Standing]:
        """Returns a member's entry in the current period of each board on which they rank, by board.

        A board that does not exist is passed over. It reads 200 boards of one partition at a
        time, so over more than that it is not one snapshot.

        :param boards: The boards to look in. All by default.
        """
        return self._call_as(
            "GetStandings",
            [member, *given(boards=boards)],
            lambda value: [types.Standing._from_json(item) for item in value],
            call,
        )

    def claim_reward(
        self,
        board: types.Name,
        member: types.Name,
        *,
        period: str | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Claim | None:
        """Claims a member's prize for a final period. Returns the claim, or `null` if no prize is
        due.

        Only the first claim has `first`, and makes a `reward_claimed` event. A board with periods
        needs `period`. Claims leave with their period or board. A board with a currency has
        credited its prizes already, so no claim there is `first`.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
        5 if the period is not final, its list of winners is lost, the member is the pseudonym of
        an erased user, or the board is `lv`.

        :param period: The period's name. The current one by default.
        """
        return self._call_as(
            "ClaimReward",
            [board, member, *given(period=period)],
            lambda value: None if (it := value) is None else types.Claim._from_json(it),
            call,
        )

    def list_rewards(
        self,
        board: types.Name,
        *,
        period: str | None = None,
        cursor: str | None = None,
        count: int | None = None,
        member: types.Name | None = None,
        **call: Unpack[CallOptions],
    ) -> types.RewardPage:
        """Lists the winners of a final period by rank, each with their prize and the time of any
        claim.

        In a league they are listed group by group. A board with periods needs `period`.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
        5 if the period is not final, its list of winners is lost, or the board is `lv`.

        :param period: The period's name, on a board that has periods.
        :param cursor: The `next` of the page before.
        :param count: The most rows. 100 by default.
        :param member: Only this member, who is not listed if they have won nothing.
        """
        return self._call_as(
            "ListRewards",
            [board, *given(period=period, cursor=cursor, count=count, member=member)],
            lambda value: types.RewardPage._from_json(value),
            call,
        )

    def create_board(
        self,
        board: types.Name,
        *,
        order: types.Order | None = None,
        operator: types.Operator | None = None,
        period: types.Cadence | None = None,
        timezone: str | None = None,
        keep: int | None = None,
        starts_at: datetime | None = None,
        ends_at: datetime | None = None,
        every: int | None = None,
        subscore: types.Order | None = None,
        ties: types.Ties | None = None,
        group_size: int | None = None,
        max_submissions: int | None = None,
        rewards: Sequence[types.Reward] | None = None,
        reward_threshold: int | None = None,
        currency: types.Name | None = None,
        members: types.Members | None = None,
        metadata: Any | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Board:
        """Makes a leaderboard, and returns it.

        The same call again changes nothing.

        Errorcodes: 5 if a board with this name has other options, the name is `lv`, or on a
        Cluster the board is in another partition than its currency. 6 if the partition has 10,000
        boards.

        :param order: Which scores rank first. `desc` by default.
        :param operator: What a submitted score does to the stored one. `best` by default.
        :param period: How often the board starts afresh. Never by default.
        :param timezone: An IANA time zone, such as `Asia/Shanghai`. `UTC` by default, but a board
        with periods needs it if `starts_at` has an offset.
        :param keep: How many past periods are kept. 12 by default.
        :param starts_at: A score made before this is refused. It also sets the local time and the
        day at which periods turn.
        :param ends_at: A score made at this time or later is refused.
        :param every: How many days, weeks or months a period lasts, up to 1,000. It needs
        `period` and `starts_at`.
        :param subscore: Gives each score a subscore, and says which rank first among equal
        scores.
        :param ties: How equal results rank. `first` by default.
        :param group_size: Makes it a league: in each period, members fill groups of this size,
        and rank within them.
        :param max_submissions: How many scores a member may submit in a period.
        :param rewards: Up to 100 prizes, by rising rank.
        :param reward_threshold: A score that is worse than this wins no prize, whatever its rank.
        :param currency: Has the prizes credited in this currency when their period is final, with
        no claim.
        :param members: What its members are. `users` by default. `BanUser` and `EraseUser` leave
        a board of `teams` alone.
        :param metadata: Any JSON but `null`, up to 2 KiB.
        """
        return self._call_as(
            "CreateBoard",
            [board, *given(order=order, operator=operator, period=period, timezone=timezone, keep=keep, starts_at=starts_at, ends_at=ends_at, every=every, subscore=subscore, ties=ties, group_size=group_size, max_submissions=max_submissions, rewards=rewards, reward_threshold=reward_threshold, currency=currency, members=members, metadata=metadata)],
            lambda value: types.Board._from_json(value),
            call,
        )

    def preview_periods(
        self,
        count: int,
        *,
        order: types.Order | None = None,
        operator: types.Operator | None = None,
        period: types.Cadence | None = None,
        timezone: str | None = None,
        keep: int | None = None,
        starts_at: datetime | None = None,
        ends_at: datetime | None = None,
        every: int | None = None,
        subscore: types.Order | None = None,
        ties: types.Ties | None = None,
        group_size: int | None = None,
        max_submissions: int | None = None,
        rewards: Sequence[types.Reward] | None = None,
        reward_threshold: int | None = None,
        currency: types.Name | None = None,
        members: types.Members | None = None,
        metadata: Any | None = None,
        **call: Unpack[CallOptions],
    ) -> list[types.Period]:
        """Lists up to `count` periods that a board with these options would have, from its current
        one.

        It stores nothing, and refuses options that do not go together as `CreateBoard` does.

        :param order: Which scores rank first. `desc` by default.
        :param operator: What a submitted score does to the stored one. `best` by default.
        :param period: How often the board starts afresh. Never by default.
        :param timezone: An IANA time zone, such as `Asia/Shanghai`. `UTC` by default, but a board
        with periods needs it if `starts_at` has an offset.
        :param keep: How many past periods are kept. 12 by default.
        :param starts_at: A score made before this is refused. It also sets the local time and the
        day at which periods turn.
        :param ends_at: A score made at this time or later is refused.
        :param every: How many days, weeks or months a period lasts, up to 1,000. It needs
        `period` and `starts_at`.
        :param subscore: Gives each score a subscore, and says which rank first among equal
        scores.
        :param ties: How equal results rank. `first` by default.
        :param group_size: Makes it a league: in each period, members fill groups of this size,
        and rank within them.
        :param max_submissions: How many scores a member may submit in a period.
        :param rewards: Up to 100 prizes, by rising rank.
        :param reward_threshold: A score that is worse than this wins no prize, whatever its rank.
        :param currency: Has the prizes credited in this currency when their period is final, with
        no claim.
        :param members: What its members are. `users` by default. `BanUser` and `EraseUser` leave
        a board of `teams` alone.
        :param metadata: Any JSON but `null`, up to 2 KiB.
        """
        return self._call_as(
            "PreviewPeriods",
            [count, *given(order=order, operator=operator, period=period, timezone=timezone, keep=keep, starts_at=starts_at, ends_at=ends_at, every=every, subscore=subscore, ties=ties, group_size=group_size, max_submissions=max_submissions, rewards=rewards, reward_threshold=reward_threshold, currency=currency, members=members, metadata=metadata)],
            lambda value: [types.Period._from_json(item) for item in value],
            call,
        )

    def get_board(
        self,
        board: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Board | None:
        """Returns a board, or `null`."""
        return self._call_as(
            "GetBoard",
            [board],
            lambda value: None if (it := value) is None else types.Board._from_json(it),
            call,
        )

    def update_board(
        self,
        board: types.Name,
        *,
        ends_at: datetime | Remove | None = None,
        keep: int | None = None,
        max_submissions: int | Remove | None = None,
        rewards: Sequence[types.Reward] | Remove | None = None,
        reward_threshold: int | Remove | None = None,
        members: types.Members | None = None,
        metadata: Any | Remove | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Board:
        """Changes some rules of a board, and returns it.

        A final period keeps the rewards and the threshold that it had.

        Errorcodes: 4 if there is no such board. 5 for a new `ends_at` if the board is final, if a
        later period has scores, or if it would drop stored periods and the call does not give
        `keep`. 5 also for `teams` on a board with a currency, and if the board is `lv`.

        :param ends_at: A score made at this time or later is refused.
        :param keep: How many past periods are kept. Those beyond it are dropped at once.
        :param max_submissions: How many scores a member may submit in a period. They are counted
        only while there is a limit.
        :param rewards: The prizes of the periods that are not yet final.
        :param reward_threshold: In those periods, a score that is worse than this wins no prize.
        :param members: What its members are. A change hides or shows those whom `BanUser` bans.
        :param metadata: Any JSON, up to 2 KiB.
        """
        return self._call_as(
            "UpdateBoard",
            [board, *given(ends_at=ends_at, keep=keep, max_submissions=max_submissions, rewards=rewards, reward_threshold=reward_threshold, members=members, metadata=metadata)],
            lambda value: types.Board._from_json(value),
            call,
        )

    def list_boards(
        self,
        **call: Unpack[CallOptions],
    ) -> list[types.Board]:
        """Lists the boards by name, the built-in `lv` among them.

        On a Cluster it reads each partition apart, so it is not one snapshot.
        """
        return self._call_as(
            "ListBoards",
            [],
            lambda value: [types.Board._from_json(item) for item in value],
            call,
        )

    def delete_board(
        self,
        board: types.Name,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Deletes a board with all its periods, bans and claims. Returns `false` if there was none.

        Errorcodes: 5 if the board is `lv`.
        """
        return self._call_as(
            "DeleteBoard",
            [board],
            lambda value: cast("bool", value),
            call,
        )

    def list_periods(
        self,
        board: types.Name,
        **call: Unpack[CallOptions],
    ) -> list[types.Period]:
        """Lists a board's current period, and the kept ones that have had a score or are final,
        newest first.

        Errorcodes: 4 if there is no such board.
        """
        return self._call_as(
            "ListPeriods",
            [board],
            lambda value: [types.Period._from_json(item) for item in value],
            call,
        )

    def finalize_period(
        self,
        board: types.Name,
        period: str,
        **call: Unpack[CallOptions],
    ) -> types.Period:
        """Makes a period that has ended final, and returns it.

        No late score, removal or ban changes a final period, so its rewards can be claimed. Each
        winner gets a `reward_due` event before the reply, and on a board with a currency is
        credited then.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
        5 if the period has not ended. 6 if the board's prizes would pass 2^53 - 1 in all. 9 if
        there are too many winners for one call, so call again.
        """
        return self._call_as(
            "FinalizePeriod",
            [board, period],
            lambda value: types.Period._from_json(value),
            call,
        )

    def finalize_board(
        self,
        board: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Board:
        """Ends a board now if it has not ended, and makes all of it final. Returns the board.

        Its last period stays the current one. Its winners are recorded as `FinalizePeriod` does.

        Errorcodes: 4 if there is no such board. 5 if the board is `lv`. 6 and 9 as for
        `FinalizePeriod`.
        """
        return self._call_as(
            "FinalizeBoard",
            [board],
            lambda value: types.Board._from_json(value),
            call,
        )

    def create_envelope(
        self,
        envelope_id: types.Name,
        amount: int,
        count: int,
        *,
        sender_id: types.Name | None = None,
        ttl_seconds: int | None = None,
        split: types.Split | None = None,
        min_share: int | None = None,
        max_share: int | None = None,
        metadata: Any | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Envelope:
        """Puts `amount` cents in an envelope of `count` shares, each at least 1 cent. Returns the
        envelope.

        The same call again changes nothing. A finished envelope is forgotten after the retention
        time, 7 days by default, and from then on its id makes a new one.

        Errorcodes: 3 if the amount cannot make such shares. 5 if an envelope with this id was
        made with other parameters, or by another program. 6 for over 100,000 shares.

        :param sender_id: Who sends it, and gets the refund.
        :param ttl_seconds: How long it stays open. 24 hours by default.
        :param split: How the amount is cut. `random` by default.
        :param min_share: The fewest cents that a share may have. 1 by default.
        :param max_share: The most cents that a share may have.
        :param metadata: Any JSON of up to 2 KiB, such as a greeting.
        """
        return self._call_as(
            "CreateEnvelope",
            [envelope_id, amount, count, *given(sender_id=sender_id, ttl_seconds=ttl_seconds, split=split, min_share=min_share, max_share=max_share, metadata=metadata)],
            lambda value: types.Envelope._from_json(value),
            call,
        )

    def send_envelope(
        self,
        envelope_id: types.Name,
        sender_id: types.Name,
        currency: types.Name,
        amount: int,
        count: int,
        *,
        ttl_seconds: int | None = None,
        split: types.Split | None = None,
        min_share: int | None = None,
        max_share: int | None = None,
        metadata: Any | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Envelope:
        """Makes an envelope as `CreateEnvelope` does, and pays for it from the sender's balance.
        Returns the envelope.

        Each grab credits its grabber, and the refund credits the sender. The same call again pays
        nothing.

        Errorcodes: 5 if the balance is too small, or on a Cluster the envelope is in another
        partition than its currency. Also those of `CreateEnvelope`.

        :param ttl_seconds: How long it stays open. 24 hours by default.
        :param split: How the amount is cut. `random` by default.
        :param min_share: The fewest cents that a share may have. 1 by default.
        :param max_share: The most cents that a share may have.
        :param metadata: Any JSON of up to 2 KiB, such as a greeting.
        """
        return self._call_as(
            "SendEnvelope",
            [envelope_id, sender_id, currency, amount, count, *given(ttl_seconds=ttl_seconds, split=split, min_share=min_share, max_share=max_share, metadata=metadata)],
            lambda value: types.Envelope._from_json(value),
            call,
        )

    def grab(
        self,
        user_id: types.Name,
        envelope_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> int:
        """Takes one share of an envelope for a user, and returns it in cents.

        Returns -1 if this user has one already, and -2 if none is left: the envelope is emptied,
        closed, expired or unknown. A share of an envelope with a currency is credited to the
        user.

        Errorcodes: 5 if the envelope's currency is in another partition. 6 if the user's balance
        would pass 2^53 - 1.
        """
        return self._call_as(
            "Grab",
            [user_id, envelope_id],
            lambda value: cast("int", value),
            call,
        )

    def get_envelope(
        self,
        envelope_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Envelope | None:
        """Returns an envelope, or `null`."""
        return self._call_as(
            "GetEnvelope",
            [envelope_id],
            lambda value: None if (it := value) is None else types.Envelope._from_json(it),
            call,
        )

    def close_envelope(
        self,
        envelope_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Envelope:
        """Closes an open envelope and refunds what is left, once. Returns the envelope as it then
        is.

        Errorcodes: 4 if there is no such envelope. 5 if its currency is in another partition. 6
        if the sender's balance is above 2^62.
        """
        return self._call_as(
            "CloseEnvelope",
            [envelope_id],
            lambda value: types.Envelope._from_json(value),
            call,
        )

    def get_grab(
        self,
        user_id: types.Name,
        envelope_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Grab | None:
        """Returns a user's share of an envelope, or `null`."""
        return self._call_as(
            "GetGrab",
            [user_id, envelope_id],
            lambda value: None if (it := value) is None else types.Grab._from_json(it),
            call,
        )

    def list_grabs(
        self,
        envelope_id: types.Name,
        start: int,
        count: int,
        **call: Unpack[CallOptions],
    ) -> types.Grabs:
        """Lists up to `count` grabs of an envelope from index `start`, in the order that they were
        made.

        Errorcodes: 4 if there is no such envelope.
        """
        return self._call_as(
            "ListGrabs",
            [envelope_id, start, count],
            lambda value: types.Grabs._from_json(value),
            call,
        )

    def list_envelopes(
        self,
        *,
        sender_id: types.Name | None = None,
        state: types.EnvelopeState | None = None,
        cursor: str | None = None,
        count: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.EnvelopePage:
        """Lists the envelopes that are in Redis, newest first, a page at a time.

        A page can be short if some have just ended, so go on until `next` is `null`.

        :param sender_id: Only those of this sender.
        :param state: Only those in this state.
        :param cursor: The `next` of the page before.
        :param count: The most rows. 100 by default.
        """
        return self._call_as(
            "ListEnvelopes",
            [*given(sender_id=sender_id, state=state, cursor=cursor, count=count)],
            lambda value: types.EnvelopePage._from_json(value),
            call,
        )

    def read_events(
        self,
        cursor: types.Name | None,
        count: int,
        *,
        wait_ms: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Events:
        """Reads up to `count` events of the ledger in commit order, from cursor `null` or an earlier
        `next`.

        No event is ever skipped. At the end there are no events, and `next` stays good for later
        ones. A page has at most 10,000 events, whatever `count` is. While it waits, so do the
        replies to later calls on its connection.

        Errorcodes: 5 if the store has no ledger, or the cursor is from another ledger.

        :param wait_ms: How long to wait for an event at the feed's end, up to 5,000 ms. Not at
        all by default.
        """
        return self._call_as(
            "ReadEvents",
            [cursor, count, *given(wait_ms=wait_ms)],
            lambda value: types.Events._from_json(value),
            call,
        )

    def list_events(
        self,
        *,
        user_id: types.Name | None = None,
        target_id: types.Name | None = None,
        hold_id: types.Name | None = None,
        kind: types.EventKind | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        cursor: str | None = None,
        count: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.EventPage:
        """Lists the ledger's events that match, newest first.

        With several filters a page can be short, or even empty, so go on until `next` is `null`.

        Errorcodes: 5 if the store has no ledger.

        :param user_id: The sender, grabber, buyer or winner, or whose balance it is.
        :param target_id: The envelope, the good, the board or the currency.
        :param hold_id: The hold, order or cart.
        :param kind: What happened.
        :param since: At this time or later.
        :param until: Before this time.
        :param cursor: The `next` of the page before.
        :param count: The most rows. 100 by default.
        """
        return self._call_as(
            "ListEvents",
            [*given(user_id=user_id, target_id=target_id, hold_id=hold_id, kind=kind, since=since, until=until, cursor=cursor, count=count)],
            lambda value: types.EventPage._from_json(value),
            call,
        )

    def ping(
        self,
        **call: Unpack[CallOptions],
    ) -> str:
        """Returns `"pong"`, without asking Redis."""
        return self._call_as(
            "Ping",
            [],
            lambda value: cast("str", value),
            call,
        )

    def list_methods(
        self,
        **call: Unpack[CallOptions],
    ) -> list[types.MethodInfo]:
        """Describes every method: its docs, its role, and JSON Schemas of its parameters and its
        result.
        """
        return self._call_as(
            "ListMethods",
            [],
            lambda value: [types.MethodInfo._from_json(item) for item in value],
            call,
        )

    def get_access(
        self,
        **call: Unpack[CallOptions],
    ) -> types.Access:
        """Returns this caller's role, and the methods that it may call."""
        return self._call_as(
            "GetAccess",
            [],
            lambda value: types.Access._from_json(value),
            call,
        )

    def get_call_stats(
        self,
        **call: Unpack[CallOptions],
    ) -> types.CallStats:
        """Counts the calls that this node has answered since it started, by method, errorcode and
        latency.
        """
        return self._call_as(
            "GetCallStats",
            [],
            lambda value: types.CallStats._from_json(value),
            call,
        )

    def status(
        self,
        **call: Unpack[CallOptions],
    ) -> types.Status:
        """Reports the node's version, its store, its queue depth and the ledger's backlog.

        It answers while Redis is away, too.
        """
        return self._call_as(
            "Status",
            [],
            lambda value: types.Status._from_json(value),
            call,
        )

    def add_player_exp(
        self,
        player_id: int,
        exp: int,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Adds experience to a player, who gains a level for every 100, or as the level curve says.

        Returns `false` if there is no such player. A fraction of `exp` is dropped. Negative `exp`
        can take a player's exp below 0, but never takes a level. A player joins the ranking at
        the first level-up.

        Errorcodes: 6 if the exp or the level would pass its limit.
        """
        return self._call_as(
            "AddPlayerExp",
            [player_id, exp],
            lambda value: cast("bool", value),
            call,
        )

    def gain_exp(
        self,
        player_id: int,
        exp: int,
        **call: Unpack[CallOptions],
    ) -> types.Gain:
        """Adds experience as `AddPlayerExp` does, and returns what it did.

        Errorcodes: 4 if there is no such player. 6 if the exp or the level would pass its limit.
        """
        return self._call_as(
            "GainExp",
            [player_id, exp],
            lambda value: types.Gain._from_json(value),
            call,
        )

    def set_level_curve(
        self,
        steps: Sequence[int] | None,
        **call: Unpack[CallOptions],
    ) -> list[int] | None:
        """Sets the exp from each level to the next, starting at level 1. Returns the steps.

        Past the last step, exp grows and the level does not. `null` means 100 for every level.
        Levels already reached are kept, and the new curve applies to a player's stored exp when
        the player next gains some.
        """
        return self._call_as(
            "SetLevelCurve",
            [steps],
            lambda value: cast("list[int] | None", value),
            call,
        )

    def get_level_curve(
        self,
        **call: Unpack[CallOptions],
    ) -> list[int] | None:
        """Returns the steps of the level curve, or `null` if every level takes 100."""
        return self._call_as(
            "GetLevelCurve",
            [],
            lambda value: cast("list[int] | None", value),
            call,
        )

    def get_player_by_lv_rank(
        self,
        start: int,
        count: int,
        **call: Unpack[CallOptions],
    ) -> list[types.Player]:
        """Lists ranked players as one snapshot: the highest level first, then the first to reach it.

        The window is Redis's `start` to `start + count - 1`, where a negative index counts from
        the end. So `0, 0` is everyone.
        """
        return self._call_as(
            "GetPlayerByLvRank",
            [start, count],
            lambda value: [types.Player._from_json(item) for item in value],
            call,
        )

    def set_player(
        self,
        player_id: int,
        player_name: str,
        *,
        lv: int | None = None,
        exp: int | None = None,
        online: bool | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Player:
        """Creates a player, at level 1 and online, or updates what is given. Returns the player.

        A new level moves the player in the ranking, behind those already at it. Level 1 is
        unranked.

        :param lv: The level. 1 for a new player.
        :param exp: Experience, 0 for a new player. If it is enough for more levels, they come at
        the next `AddPlayerExp`.
        :param online: Whether the player is online. `true` for a new player.
        """
        return self._call_as(
            "SetPlayer",
            [player_id, player_name, *given(lv=lv, exp=exp, online=online)],
            lambda value: types.Player._from_json(value),
            call,
        )

    def load_players(
        self,
        rows: Sequence[types.LoadedPlayer],
        **call: Unpack[CallOptions],
    ) -> int:
        """Creates or updates up to 1,000 players at once, as `ranknode-cli load lv` does. Returns
        how many are new.

        Each goes behind those who are at their level already, so equal levels rank in the order
        of the rows.
        """
        return self._call_as(
            "LoadPlayers",
            [rows],
            lambda value: cast("int", value),
            call,
        )

    def get_player(
        self,
        player_id: int,
        **call: Unpack[CallOptions],
    ) -> types.Player | None:
        """Returns a player, or `null`."""
        return self._call_as(
            "GetPlayer",
            [player_id],
            lambda value: None if (it := value) is None else types.Player._from_json(it),
            call,
        )

    def delete_player(
        self,
        player_id: int,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Deletes a player, from the ranking too. Returns `false` if there was none."""
        return self._call_as(
            "DeletePlayer",
            [player_id],
            lambda value: cast("bool", value),
            call,
        )

    def set_stock(
        self,
        good_id: types.Name,
        total: int,
        *,
        per_user_limit: int | Remove | None = None,
        opens_at: datetime | Remove | None = None,
        closes_at: datetime | Remove | None = None,
        price: int | Remove | None = None,
        currency: types.Name | Remove | None = None,
        limit_period: types.Cadence | Remove | None = None,
        timezone: str | Remove | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Stock:
        """Puts a good on sale, or changes its total or its rules. Returns the stock.

        Sales are kept. An option that is left out stays as it is, and `null` removes it.

        With a price, a sale, hold or cart pays from its buyer's balance when it is made.
        Cancelling, expiry and refunds give back the price that was paid.

        With a `limit_period`, the limit starts afresh at local midnight: daily, on Monday, or on
        the first.

        Errorcodes: 5 if the total is below what is sold and held, or on a Cluster the good is in
        another partition than its currency.

        :param per_user_limit: The most that one user may buy and hold.
        :param opens_at: When the sale opens.
        :param closes_at: When the sale closes.
        :param price: What each unit costs its buyer's balance. It needs `currency`, and removing
        either removes both.
        :param currency: The currency of the price.
        :param limit_period: Makes `per_user_limit` hold for each day, week or month. It needs
        that limit, and is removed with it.
        :param timezone: The IANA time zone of `limit_period`, such as `Asia/Shanghai`. `UTC` by
        default.
        """
        return self._call_as(
            "SetStock",
            [good_id, total, *given(per_user_limit=per_user_limit, opens_at=opens_at, closes_at=closes_at, price=price, currency=currency, limit_period=limit_period, timezone=timezone)],
            lambda value: types.Stock._from_json(value),
            call,
        )

    def delete_stock(
        self,
        good_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Deletes a good with its buyers' counts. Returns `false` if there was none.

        Its orders can no longer be refunded, and leave Redis after the retention time. A new good
        with the same id starts afresh, and knows nothing of them.

        Errorcodes: 5 while any of its units are held.
        """
        return self._call_as(
            "DeleteStock",
            [good_id],
            lambda value: cast("bool", value),
            call,
        )

    def add_stock(
        self,
        good_id: types.Name,
        units: int,
        **call: Unpack[CallOptions],
    ) -> types.Stock:
        """Adds units to a good's total, or takes some from it if they are negative. Returns the
        stock.

        Unlike `SetStock`, it is right when several callers restock at once.

        Errorcodes: 4 if there is no such good. 5 if the total would be below what is sold and
        held. 6 if it would pass 2^53 - 1.
        """
        return self._call_as(
            "AddStock",
            [good_id, units],
            lambda value: types.Stock._from_json(value),
            call,
        )

    def get_stock(
        self,
        good_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Stock | None:
        """Returns a good's stock, or `null`.

        An expired hold counts as held until it is freed. That lags when over 1,000 expire at
        once, and a sale that needs their units meanwhile gets errorcode 8. None is freed while
        writes of stock are refused.
        """
        return self._call_as(
            "GetStock",
            [good_id],
            lambda value: None if (it := value) is None else types.Stock._from_json(it),
            call,
        )

    def reserve(
        self,
        good_id: types.Name,
        quantity: int,
        *,
        user_id: types.Name | None = None,
        order_id: types.Name | None = None,
        **call: Unpack[CallOptions],
    ) -> int:
        """Sells `quantity` units of a good, all or none. Returns `quantity`, or 0 if it cannot be
        had.

        It cannot be had if the good is short, unknown or not on sale now, or the user would pass
        its limit or cannot pay its price.

        With an `order_id`, the same call again sells nothing and returns `quantity`, or 0 once
        all of the order is refunded.

        Errorcodes: 3 if the good needs a `user_id`. 5 if the `order_id` was used with another
        quantity or user, or for a hold or a cart, or if the good's currency is in another
        partition.

        :param user_id: The buyer. A good with a price or a per-user limit needs one.
        :param order_id: Stores the sale as a confirmed hold with this id, which can be looked up
        and refunded.
        """
        return self._call_as(
            "Reserve",
            [good_id, quantity, *given(user_id=user_id, order_id=order_id)],
            lambda value: cast("int", value),
            call,
        )

    def hold_cart(
        self,
        cart_id: types.Name,
        items: Sequence[types.CartItem],
        *,
        user_id: types.Name | None = None,
        ttl_seconds: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Cart:
        """Sets aside every item or none, until they are confirmed or cancelled, or their time runs
        out. Returns the cart.

        It takes 1 to 100 items, each good once. Each becomes a hold with the cart's id, which
        `GetHold` and `RefundHold` work on. If any cannot be had the cart's state is `refused`,
        and nothing is stored. The same call again returns the cart's present state.

        On a Cluster, give the cart and its goods the same tag, as in `{shop}cart-1` and
        `{shop}sword`.

        Errorcodes: 3 if a good needs a `user_id`. 5 if the id was used with other items or
        another user, or for a hold or an order, or on a Cluster a good is in another partition
        than the cart.

        :param user_id: The buyer. A good with a price or a per-user limit needs one.
        :param ttl_seconds: How long the units are held. 15 minutes by default.
        """
        return self._call_as(
            "HoldCart",
            [cart_id, items, *given(user_id=user_id, ttl_seconds=ttl_seconds)],
            lambda value: types.Cart._from_json(value),
            call,
        )

    def confirm_cart(
        self,
        cart_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Cart:
        """Sells all of a cart if it is held. Returns the cart as it then is, so a late call gets
        `expired`.

        Errorcodes: 4 if there is no such cart.
        """
        return self._call_as(
            "ConfirmCart",
            [cart_id],
            lambda value: types.Cart._from_json(value),
            call,
        )

    def cancel_cart(
        self,
        cart_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Cart:
        """Frees all of a cart if it is held. Returns the cart as it then is.

        A cancel that overtakes its cart makes that cart `cancelled` when it arrives.

        Errorcodes: 5 if the currency that paid for it is in another partition. 6 if the buyer's
        balance is above 2^62.
        """
        return self._call_as(
            "CancelCart",
            [cart_id],
            lambda value: types.Cart._from_json(value),
            call,
        )

    def extend_cart(
        self,
        cart_id: types.Name,
        ttl_seconds: int,
        **call: Unpack[CallOptions],
    ) -> types.Cart:
        """Extends a held cart, so that it lasts at least `ttl_seconds` from now. Returns the cart as
        it then is.

        Errorcodes: 4 if there is no such cart.
        """
        return self._call_as(
            "ExtendCart",
            [cart_id, ttl_seconds],
            lambda value: types.Cart._from_json(value),
            call,
        )

    def get_cart(
        self,
        cart_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Cart | None:
        """Returns a cart, or `null`."""
        return self._call_as(
            "GetCart",
            [cart_id],
            lambda value: None if (it := value) is None else types.Cart._from_json(it),
            call,
        )

    def hold(
        self,
        good_id: types.Name,
        hold_id: types.Name,
        quantity: int,
        *,
        user_id: types.Name | None = None,
        ttl_seconds: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Hold:
        """Sets units aside until they are confirmed or cancelled, or their time runs out. Returns
        the hold.

        If they cannot be had its state is `refused`, and nothing is stored. The same call again
        returns the hold's present state.

        Errorcodes: 3 if the good needs a `user_id`. 5 if the id was used with another quantity or
        user, or for an order or a cart, or if the good's currency is in another partition.

        :param user_id: The buyer. A good with a price or a per-user limit needs one.
        :param ttl_seconds: How long the units are held. 15 minutes by default.
        """
        return self._call_as(
            "Hold",
            [good_id, hold_id, quantity, *given(user_id=user_id, ttl_seconds=ttl_seconds)],
            lambda value: types.Hold._from_json(value),
            call,
        )

    def confirm_hold(
        self,
        good_id: types.Name,
        hold_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Hold:
        """Sells a hold's units if it is held. Returns the hold as it then is, so a late call gets
        `expired`.

        Errorcodes: 4 if there is no such hold. 5 if the hold is an item of a cart, or its good
        was deleted.
        """
        return self._call_as(
            "ConfirmHold",
            [good_id, hold_id],
            lambda value: types.Hold._from_json(value),
            call,
        )

    def cancel_hold(
        self,
        good_id: types.Name,
        hold_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Hold:
        """Frees a hold's units if it is held. Returns the hold as it then is.

        A cancel that overtakes its hold makes that hold `cancelled` when it arrives.

        Errorcodes: 5 if the hold is an item of a cart, or the currency that paid for it is in
        another partition. 6 if the buyer's balance is above 2^62.
        """
        return self._call_as(
            "CancelHold",
            [good_id, hold_id],
            lambda value: types.Hold._from_json(value),
            call,
        )

    def extend_hold(
        self,
        good_id: types.Name,
        hold_id: types.Name,
        ttl_seconds: int,
        **call: Unpack[CallOptions],
    ) -> types.Hold:
        """Extends a held hold, so that it lasts at least `ttl_seconds` from now. Returns the hold as
        it then is.

        Errorcodes: 4 if there is no such hold. 5 if the hold is an item of a cart, or its good
        was deleted.
        """
        return self._call_as(
            "ExtendHold",
            [good_id, hold_id, ttl_seconds],
            lambda value: types.Hold._from_json(value),
            call,
        )

    def refund_hold(
        self,
        good_id: types.Name,
        hold_id: types.Name,
        *,
        quantity: int | None = None,
        restock: bool | None = None,
        if_refunded: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Hold:
        """Refunds units of a confirmed hold, order or item of a cart. Returns the hold as it then
        is.

        They go back on sale unless `restock` is `false`. Each call with a `quantity` refunds
        more, so retry it only with its request id.

        A hold that is no longer held is forgotten after the retention time, 7 days by default.
        From then on it cannot be refunded, and its id makes a new hold.

        Errorcodes: 4 if there is no such hold. 5 if `quantity` is above what is left,
        `if_refunded` does not hold, or the good was deleted. 6 if the buyer's balance is above
        2^62.

        :param quantity: The units to refund. All that are left by default.
        :param restock: Whether the units go back on sale, as they do by default. If not, the
        good's total falls by as many.
        :param if_refunded: Refunds only if exactly this many units have been refunded so far. So
        two people who act on one complaint refund it once.
        """
        return self._call_as(
            "RefundHold",
            [good_id, hold_id, *given(quantity=quantity, restock=restock, if_refunded=if_refunded)],
            lambda value: types.Hold._from_json(value),
            call,
        )

    def get_hold(
        self,
        good_id: types.Name,
        hold_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Hold | None:
        """Returns a hold, or `null`."""
        return self._call_as(
            "GetHold",
            [good_id, hold_id],
            lambda value: None if (it := value) is None else types.Hold._from_json(it),
            call,
        )

    def list_holds(
        self,
        good_id: types.Name,
        start: int,
        count: int,
        **call: Unpack[CallOptions],
    ) -> types.Holds:
        """Lists up to `count` of a good's held holds from index `start`, the first to expire first.

        The items of carts are among them. An unknown good has none.
        """
        return self._call_as(
            "ListHolds",
            [good_id, start, count],
            lambda value: types.Holds._from_json(value),
            call,
        )

    def list_stock(
        self,
        *,
        prefix: str | None = None,
        cursor: str | None = None,
        count: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.StockPage:
        """Lists the goods by the bytes of their ids, a page at a time.

        A good that another program made in Redis is listed after `SetStock`, `AddStock` or
        `ranknode upgrade`.

        :param prefix: What the ids must start with.
        :param cursor: The `next` of the page before.
        :param count: The most rows. 100 by default.
        """
        return self._call_as(
            "ListStock",
            [*given(prefix=prefix, cursor=cursor, count=count)],
            lambda value: types.StockPage._from_json(value),
            call,
        )

    def ban_user(
        self,
        user_id: types.Name,
        banned: bool,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Bans a user from every board, future ones too, or lifts that ban. Returns `false` if it
        was so already.

        It acts as `BanMember` does, and on `lv` too if the id is an integer. Lifting it leaves a
        board's own ban. It leaves a board of teams alone.

        Errorcodes: 6 if a partition's boards keep over 200,000 periods. 9 on a Cluster if only
        some partitions have the change, so call again.
        """
        return self._call_as(
            "BanUser",
            [user_id, banned],
            lambda value: cast("bool", value),
            call,
        )

    def is_user_banned(
        self,
        user_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Returns whether `BanUser` has banned a user from every board."""
        return self._call_as(
            "IsUserBanned",
            [user_id],
            lambda value: cast("bool", value),
            call,
        )

    def list_banned_users(
        self,
        *,
        cursor: str | None = None,
        count: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.BanPage:
        """Lists the users whom `BanUser` has banned from every board, in pages as
        `ListBannedMembers` gives them.

        :param cursor: The `next` of the page before.
        :param count: About how many rows. 100 by default.
        """
        return self._call_as(
            "ListBannedUsers",
            [*given(cursor=cursor, count=count)],
            lambda value: types.BanPage._from_json(value),
            call,
        )

    def erase_user(
        self,
        user_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Erasure:
        """Erases a user, about a second's work at a time. Call it again, with a fresh request id,
        until `done`.

        It deletes the player and the open scores. Elsewhere, the ledger included, one random
        pseudonym takes the id's place and the metadata is dropped, so ranks and sums stand. It
        leaves a board of teams alone.

        Errorcodes: 5 while the user has a held hold, or has sent or grabbed an open envelope.
        """
        return self._call_as(
            "EraseUser",
            [user_id],
            lambda value: types.Erasure._from_json(value),
            call,
        )

    def credit(
        self,
        user_id: types.Name,
        currency: types.Name,
        amount: int,
        *,
        reason: types.Name | None = None,
        **call: Unpack[CallOptions],
    ) -> int:
        """Adds to a user's balance of a currency, which needs no creating. Returns the new balance.

        The call is not in the admin log: its `credited` event has the name of the caller's token.
        Each call adds more, so retry it only with its request id.

        Errorcodes: 5 while the user is being erased. 6 if the balance would pass 2^53 - 1, or the
        partition has 10,000 currencies.

        :param reason: Why the balance changes, in up to 128 bytes. The event has it. The method's
        name by default.
        """
        return self._call_as(
            "Credit",
            [user_id, currency, amount, *given(reason=reason)],
            lambda value: cast("int", value),
            call,
        )

    def debit(
        self,
        user_id: types.Name,
        currency: types.Name,
        amount: int,
        *,
        reason: types.Name | None = None,
        **call: Unpack[CallOptions],
    ) -> int:
        """Takes from a user's balance of a currency. Returns the new balance.

        Each call takes more, so retry it only with its request id.

        Errorcodes: 5 if the balance is too small. The text gives the balance.

        :param reason: Why the balance changes, in up to 128 bytes. The event has it. The method's
        name by default.
        """
        return self._call_as(
            "Debit",
            [user_id, currency, amount, *given(reason=reason)],
            lambda value: cast("int", value),
            call,
        )

    def get_balances(
        self,
        user_id: types.Name,
        currencies: Sequence[types.Name],
        **call: Unpack[CallOptions],
    ) -> dict[str, int]:
        """Returns a user's balance of each of these currencies, with 0 for none.

        On a Cluster it reads each partition apart, and within `Atomic` the currencies must be in
        one.
        """
        return self._call_as(
            "GetBalances",
            [user_id, currencies],
            lambda value: cast("dict[str, int]", value),
            call,
        )

    def list_currencies(
        self,
        **call: Unpack[CallOptions],
    ) -> list[str]:
        """Lists, by name, the currencies in which anyone has had a balance."""
        return self._call_as(
            "ListCurrencies",
            [],
            lambda value: cast("list[str]", value),
            call,
        )


class AsyncMethods(ABC):
    @abstractmethod
    async def _call_as(
        self, method: str, params: list[Any], decode: Callable[[Any], _T], call: CallOptions
    ) -> _T: ...

    async def run(self, typed: Call[_T], /, **call: Unpack[CallOptions]) -> _T:
        """Makes a call from `ranknode.calls`, or from the file that your own node has generated."""
        return await self._call_as(typed.method, typed.params, typed.decode, call)

    @overload
    async def atomic(self, call_1: Call[_T1], /, **call: Unpack[CallOptions]) -> tuple[_T1]: ...
    @overload
    async def atomic(self, call_1: Call[_T1], call_2: Call[_T2], /, **call: Unpack[CallOptions]) -> tuple[_T1, _T2]: ...
    @overload
    async def atomic(self, call_1: Call[_T1], call_2: Call[_T2], call_3: Call[_T3], /, **call: Unpack[CallOptions]) -> tuple[_T1, _T2, _T3]: ...
    @overload
    async def atomic(self, call_1: Call[_T1], call_2: Call[_T2], call_3: Call[_T3], call_4: Call[_T4], /, **call: Unpack[CallOptions]) -> tuple[_T1, _T2, _T3, _T4]: ...
    @overload
    async def atomic(self, call_1: Call[_T1], call_2: Call[_T2], call_3: Call[_T3], call_4: Call[_T4], call_5: Call[_T5], /, **call: Unpack[CallOptions]) -> tuple[_T1, _T2, _T3, _T4, _T5]: ...
    @overload
    async def atomic(self, call_1: Call[_T1], call_2: Call[_T2], call_3: Call[_T3], call_4: Call[_T4], call_5: Call[_T5], call_6: Call[_T6], /, **call: Unpack[CallOptions]) -> tuple[_T1, _T2, _T3, _T4, _T5, _T6]: ...
    @overload
    async def atomic(self, *calls: Call[Any], **call: Unpack[CallOptions]) -> tuple[Any, ...]: ...
    async def atomic(self, *calls: Call[Any], **call: Unpack[CallOptions]) -> tuple[Any, ...]:
        """Makes 1 to 100 such calls in order, all or none, and returns their values."""
        return await self.run(joined(calls), **call)

    async def list_admin_calls(
        self,
        *,
        cursor: str | None = None,
        count: int | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        **call: Unpack[CallOptions],
    ) -> types.AdminCallPage:
        """Lists the store's last 100,000 admin writes, newest first, with who made each and how it
        ended.

        They include `RefundHold`, and a `SetPlayer` that sets a level or exp under a token that
        has a name.

        A page can be short, or even empty, so go on until `next` is `null`.

        :param cursor: The `next` of the page before.
        :param count: The most rows. 100 by default.
        :param since: At this time or later.
        :param until: Before this time.
        """
        return await self._call_as(
            "ListAdminCalls",
            [*given(cursor=cursor, count=count, since=since, until=until)],
            lambda value: types.AdminCallPage._from_json(value),
            call,
        )

    async def submit_score(
        self,
        board: types.Name,
        member: types.Name,
        score: int,
        *,
        metadata: Any | None = None,
        at: datetime | None = None,
        subscore: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Entry:
        """Submits a score, which the board's operator applies. Returns the member's entry.

        Ties go to the first to reach the score, and a call that changes no score changes no rank.
        An `at` up to 5 minutes ahead counts as now.

        Errorcodes: 3 if `at` is over 5 minutes ahead. 4 if there is no such board. 5 if the
        member is banned or has used up `max_submissions`, the time is outside the board's, the
        period is final or no longer kept, or the board is `lv`. 6 if a sum would pass 2^53 - 1.

        :param metadata: Any JSON but `null`, up to 2 KiB. It replaces the stored one, unless
        `best` discards the score.
        :param at: When the score was made, which puts a late one in its own period. Now by
        default.
        :param subscore: Orders equal scores, on a board that has subscores. 0 by default.
        """
        return await self._call_as(
            "SubmitScore",
            [board, member, score, *given(metadata=metadata, at=at, subscore=subscore)],
            lambda value: types.Entry._from_json(value),
            call,
        )

    async def get_range(
        self,
        board: types.Name,
        start: int,
        count: int,
        *,
        period: str | None = None,
        group: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Page:
        """Returns up to `count` entries from index `start`, where 0 is the leader. A league needs
        `group`.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.

        :param period: The period's name. The current one by default.
        :param group: The group, from 1, which a league needs.
        """
        return await self._call_as(
            "GetRange",
            [board, start, count, *given(period=period, group=group)],
            lambda value: types.Page._from_json(value),
            call,
        )

    async def get_around(
        self,
        board: types.Name,
        member: types.Name,
        count: int,
        *,
        period: str | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Page:
        """Returns `count` entries with the member in the middle, or as near it as the board's ends
        allow.

        In a league they are of the member's group. There are no entries if the member has no
        rank.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.

        :param period: The period's name. The current one by default.
        """
        return await self._call_as(
            "GetAround",
            [board, member, count, *given(period=period)],
            lambda value: types.Page._from_json(value),
            call,
        )

    async def get_ranks(
        self,
        board: types.Name,
        members: Sequence[types.Name],
        *,
        period: str | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Page:
        """Returns the entries of these members in rank order, leaving out those with no rank.

        In a league they are sorted by group, and then by rank.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.

        :param period: The period's name. The current one by default.
        """
        return await self._call_as(
            "GetRanks",
            [board, members, *given(period=period)],
            lambda value: types.Page._from_json(value),
            call,
        )

    async def remove_score(
        self,
        board: types.Name,
        member: types.Name,
        *,
        period: str | None = None,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Removes a member's score from one period. Returns `false` if there was none.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
        5 if the period is final, or the board is `lv`.

        :param period: The period's name. The current one by default.
        """
        return await self._call_as(
            "RemoveScore",
            [board, member, *given(period=period)],
            lambda value: cast("bool", value),
            call,
        )

    async def ban_member(
        self,
        board: types.Name,
        member: types.Name,
        banned: bool,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Bans a member from a board, or lifts the ban. Returns `false` if that was so already.

        A ban hides the member from every period that is not final, and refuses their scores.
        Lifting it gives back their places. On `lv` it also hides the player from
        `GetPlayerByLvRank`.

        Errorcodes: 4 if there is no such board.
        """
        return await self._call_as(
            "BanMember",
            [board, member, banned],
            lambda value: cast("bool", value),
            call,
        )

    async def is_member_banned(
        self,
        board: types.Name,
        member: types.Name,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Returns whether `BanMember` has banned a member from a board. `IsUserBanned` tells of the
        other kind of ban.

        Errorcodes: 4 if there is no such board.
        """
        return await self._call_as(
            "IsMemberBanned",
            [board, member],
            lambda value: cast("bool", value),
            call,
        )

    async def list_banned_members(
        self,
        board: types.Name,
        *,
        cursor: str | None = None,
        count: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.BanPage:
        """Lists the members whom `BanMember` has banned from a board, in no order.

        A page can have fewer or more than `count`, so go on until `next` is `null`. If bans
        change meanwhile, a member may be listed twice.

        Errorcodes: 4 if there is no such board.

        :param cursor: The `next` of the page before.
        :param count: About how many rows. 100 by default.
        """
        return await self._call_as(
            "ListBannedMembers",
            [board, *given(cursor=cursor, count=count)],
            lambda value: types.BanPage._from_json(value),
            call,
        )

    async def set_score(
        self,
        board: types.Name,
        member: types.Name,
        score: int,
        *,
        period: str | None = None,
        subscore: int | None = None,
        metadata: Any | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Entry:
        """Corrects a member's score, whatever the board's operator. Returns the member's entry.

        The member keeps their arrival, by which ties rank, and uses no submission. A member who
        has no score gets this one.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
        5 if the member is banned, the period is final, or the board is `lv`.

        :param period: The period's name. The current one by default.
        :param subscore: The subscore, on a board that has them. The stored one by default.
        :param metadata: Any JSON but `null`, up to 2 KiB. The stored one by default.
        """
        return await self._call_as(
            "SetScore",
            [board, member, score, *given(period=period, subscore=subscore, metadata=metadata)],
            lambda value: types.Entry._from_json(value),
            call,
        )

    async def load_scores(
        self,
        board: types.Name,
        rows: Sequence[types.LoadedScore],
        *,
        period: str | None = None,
        **call: Unpack[CallOptions],
    ) -> int:
        """Stores up to 1,000 scores at once, as `ranknode-cli load` does. Returns how many of the
        members are new.

        Each replaces the member's score, whatever the board's operator, and uses no submission.
        Each is a new arrival, so equal scores rank in the order of the rows. A banned member's
        score stays hidden.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
        5 if the period is final, a `group` is full or is not the member's own, or the board is
        `lv`.

        :param period: The period's name. The current one by default.
        """
        return await self._call_as(
            "LoadScores",
            [board, rows, *given(period=period)],
            lambda value: cast("int", value),
            call,
        )

    async def get_standings(
        self,
        member: types.Name,
        *,
        boards: Sequence[types.Name] | None = None,
        **call: Unpack[CallOptions],
    ) -> list[types.Standing]:
        """Returns a member's entry in the current period of each board on which they rank, by board.

        A board that does not exist is passed over. It reads 200 boards of one partition at a
        time, so over more than that it is not one snapshot.

        :param boards: The boards to look in. All by default.
        """
        return await self._call_as(
            "GetStandings",
            [member, *given(boards=boards)],
            lambda value: [types.Standing._from_json(item) for item in value],
            call,
        )

    async def claim_reward(
        self,
        board: types.Name,
        member: types.Name,
        *,
        period: str | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Claim | None:
        """Claims a member's prize for a final period. Returns the claim, or `null` if no prize is
        due.

        Only the first claim has `first`, and makes a `reward_claimed` event. A board with periods
        needs `period`. Claims leave with their period or board. A board with a currency has
        credited its prizes already, so no claim there is `first`.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
        5 if the period is not final, its list of winners is lost, the member is the pseudonym of
        an erased user, or the board is `lv`.

        :param period: The period's name. The current one by default.
        """
        return await self._call_as(
            "ClaimReward",
            [board, member, *given(period=period)],
            lambda value: None if (it := value) is None else types.Claim._from_json(it),
            call,
        )

    async def list_rewards(
        self,
        board: types.Name,
        *,
        period: str | None = None,
        cursor: str | None = None,
        count: int | None = None,
        member: types.Name | None = None,
        **call: Unpack[CallOptions],
    ) -> types.RewardPage:
        """Lists the winners of a final period by rank, each with their prize and the time of any
        claim.

        In a league they are listed group by group. A board with periods needs `period`.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
        5 if the period is not final, its list of winners is lost, or the board is `lv`.

        :param period: The period's name, on a board that has periods.
        :param cursor: The `next` of the page before.
        :param count: The most rows. 100 by default.
        :param member: Only this member, who is not listed if they have won nothing.
        """
        return await self._call_as(
            "ListRewards",
            [board, *given(period=period, cursor=cursor, count=count, member=member)],
            lambda value: types.RewardPage._from_json(value),
            call,
        )

    async def create_board(
        self,
        board: types.Name,
        *,
        order: types.Order | None = None,
        operator: types.Operator | None = None,
        period: types.Cadence | None = None,
        timezone: str | None = None,
        keep: int | None = None,
        starts_at: datetime | None = None,
        ends_at: datetime | None = None,
        every: int | None = None,
        subscore: types.Order | None = None,
        ties: types.Ties | None = None,
        group_size: int | None = None,
        max_submissions: int | None = None,
        rewards: Sequence[types.Reward] | None = None,
        reward_threshold: int | None = None,
        currency: types.Name | None = None,
        members: types.Members | None = None,
        metadata: Any | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Board:
        """Makes a leaderboard, and returns it.

        The same call again changes nothing.

        Errorcodes: 5 if a board with this name has other options, the name is `lv`, or on a
        Cluster the board is in another partition than its currency. 6 if the partition has 10,000
        boards.

        :param order: Which scores rank first. `desc` by default.
        :param operator: What a submitted score does to the stored one. `best` by default.
        :param period: How often the board starts afresh. Never by default.
        :param timezone: An IANA time zone, such as `Asia/Shanghai`. `UTC` by default, but a board
        with periods needs it if `starts_at` has an offset.
        :param keep: How many past periods are kept. 12 by default.
        :param starts_at: A score made before this is refused. It also sets the local time and the
        day at which periods turn.
        :param ends_at: A score made at this time or later is refused.
        :param every: How many days, weeks or months a period lasts, up to 1,000. It needs
        `period` and `starts_at`.
        :param subscore: Gives each score a subscore, and says which rank first among equal
        scores.
        :param ties: How equal results rank. `first` by default.
        :param group_size: Makes it a league: in each period, members fill groups of this size,
        and rank within them.
        :param max_submissions: How many scores a member may submit in a period.
        :param rewards: Up to 100 prizes, by rising rank.
        :param reward_threshold: A score that is worse than this wins no prize, whatever its rank.
        :param currency: Has the prizes credited in this currency when their period is final, with
        no claim.
        :param members: What its members are. `users` by default. `BanUser` and `EraseUser` leave
        a board of `teams` alone.
        :param metadata: Any JSON but `null`, up to 2 KiB.
        """
        return await self._call_as(
            "CreateBoard",
            [board, *given(order=order, operator=operator, period=period, timezone=timezone, keep=keep, starts_at=starts_at, ends_at=ends_at, every=every, subscore=subscore, ties=ties, group_size=group_size, max_submissions=max_submissions, rewards=rewards, reward_threshold=reward_threshold, currency=currency, members=members, metadata=metadata)],
            lambda value: types.Board._from_json(value),
            call,
        )

    async def preview_periods(
        self,
        count: int,
        *,
        order: types.Order | None = None,
        operator: types.Operator | None = None,
        period: types.Cadence | None = None,
        timezone: str | None = None,
        keep: int | None = None,
        starts_at: datetime | None = None,
        ends_at: datetime | None = None,
        every: int | None = None,
        subscore: types.Order | None = None,
        ties: types.Ties | None = None,
        group_size: int | None = None,
        max_submissions: int | None = None,
        rewards: Sequence[types.Reward] | None = None,
        reward_threshold: int | None = None,
        currency: types.Name | None = None,
        members: types.Members | None = None,
        metadata: Any | None = None,
        **call: Unpack[CallOptions],
    ) -> list[types.Period]:
        """Lists up to `count` periods that a board with these options would have, from its current
        one.

        It stores nothing, and refuses options that do not go together as `CreateBoard` does.

        :param order: Which scores rank first. `desc` by default.
        :param operator: What a submitted score does to the stored one. `best` by default.
        :param period: How often the board starts afresh. Never by default.
        :param timezone: An IANA time zone, such as `Asia/Shanghai`. `UTC` by default, but a board
        with periods needs it if `starts_at` has an offset.
        :param keep: How many past periods are kept. 12 by default.
        :param starts_at: A score made before this is refused. It also sets the local time and the
        day at which periods turn.
        :param ends_at: A score made at this time or later is refused.
        :param every: How many days, weeks or months a period lasts, up to 1,000. It needs
        `period` and `starts_at`.
        :param subscore: Gives each score a subscore, and says which rank first among equal
        scores.
        :param ties: How equal results rank. `first` by default.
        :param group_size: Makes it a league: in each period, members fill groups of this size,
        and rank within them.
        :param max_submissions: How many scores a member may submit in a period.
        :param rewards: Up to 100 prizes, by rising rank.
        :param reward_threshold: A score that is worse than this wins no prize, whatever its rank.
        :param currency: Has the prizes credited in this currency when their period is final, with
        no claim.
        :param members: What its members are. `users` by default. `BanUser` and `EraseUser` leave
        a board of `teams` alone.
        :param metadata: Any JSON but `null`, up to 2 KiB.
        """
        return await self._call_as(
            "PreviewPeriods",
            [count, *given(order=order, operator=operator, period=period, timezone=timezone, keep=keep, starts_at=starts_at, ends_at=ends_at, every=every, subscore=subscore, ties=ties, group_size=group_size, max_submissions=max_submissions, rewards=rewards, reward_threshold=reward_threshold, currency=currency, members=members, metadata=metadata)],
            lambda value: [types.Period._from_json(item) for item in value],
            call,
        )

    async def get_board(
        self,
        board: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Board | None:
        """Returns a board, or `null`."""
        return await self._call_as(
            "GetBoard",
            [board],
            lambda value: None if (it := value) is None else types.Board._from_json(it),
            call,
        )

    async def update_board(
        self,
        board: types.Name,
        *,
        ends_at: datetime | Remove | None = None,
        keep: int | None = None,
        max_submissions: int | Remove | None = None,
        rewards: Sequence[types.Reward] | Remove | None = None,
        reward_threshold: int | Remove | None = None,
        members: types.Members | None = None,
        metadata: Any | Remove | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Board:
        """Changes some rules of a board, and returns it.

        A final period keeps the rewards and the threshold that it had.

        Errorcodes: 4 if there is no such board. 5 for a new `ends_at` if the board is final, if a
        later period has scores, or if it would drop stored periods and the call does not give
        `keep`. 5 also for `teams` on a board with a currency, and if the board is `lv`.

        :param ends_at: A score made at this time or later is refused.
        :param keep: How many past periods are kept. Those beyond it are dropped at once.
        :param max_submissions: How many scores a member may submit in a period. They are counted
        only while there is a limit.
        :param rewards: The prizes of the periods that are not yet final.
        :param reward_threshold: In those periods, a score that is worse than this wins no prize.
        :param members: What its members are. A change hides or shows those whom `BanUser` bans.
        :param metadata: Any JSON, up to 2 KiB.
        """
        return await self._call_as(
            "UpdateBoard",
            [board, *given(ends_at=ends_at, keep=keep, max_submissions=max_submissions, rewards=rewards, reward_threshold=reward_threshold, members=members, metadata=metadata)],
            lambda value: types.Board._from_json(value),
            call,
        )

    async def list_boards(
        self,
        **call: Unpack[CallOptions],
    ) -> list[types.Board]:
        """Lists the boards by name, the built-in `lv` among them.

        On a Cluster it reads each partition apart, so it is not one snapshot.
        """
        return await self._call_as(
            "ListBoards",
            [],
            lambda value: [types.Board._from_json(item) for item in value],
            call,
        )

    async def delete_board(
        self,
        board: types.Name,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Deletes a board with all its periods, bans and claims. Returns `false` if there was none.

        Errorcodes: 5 if the board is `lv`.
        """
        return await self._call_as(
            "DeleteBoard",
            [board],
            lambda value: cast("bool", value),
            call,
        )

    async def list_periods(
        self,
        board: types.Name,
        **call: Unpack[CallOptions],
    ) -> list[types.Period]:
        """Lists a board's current period, and the kept ones that have had a score or are final,
        newest first.

        Errorcodes: 4 if there is no such board.
        """
        return await self._call_as(
            "ListPeriods",
            [board],
            lambda value: [types.Period._from_json(item) for item in value],
            call,
        )

    async def finalize_period(
        self,
        board: types.Name,
        period: str,
        **call: Unpack[CallOptions],
    ) -> types.Period:
        """Makes a period that has ended final, and returns it.

        No late score, removal or ban changes a final period, so its rewards can be claimed. Each
        winner gets a `reward_due` event before the reply, and on a board with a currency is
        credited then.

        Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
        5 if the period has not ended. 6 if the board's prizes would pass 2^53 - 1 in all. 9 if
        there are too many winners for one call, so call again.
        """
        return await self._call_as(
            "FinalizePeriod",
            [board, period],
            lambda value: types.Period._from_json(value),
            call,
        )

    async def finalize_board(
        self,
        board: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Board:
        """Ends a board now if it has not ended, and makes all of it final. Returns the board.

        Its last period stays the current one. Its winners are recorded as `FinalizePeriod` does.

        Errorcodes: 4 if there is no such board. 5 if the board is `lv`. 6 and 9 as for
        `FinalizePeriod`.
        """
        return await self._call_as(
            "FinalizeBoard",
            [board],
            lambda value: types.Board._from_json(value),
            call,
        )

    async def create_envelope(
        self,
        envelope_id: types.Name,
        amount: int,
        count: int,
        *,
        sender_id: types.Name | None = None,
        ttl_seconds: int | None = None,
        split: types.Split | None = None,
        min_share: int | None = None,
        max_share: int | None = None,
        metadata: Any | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Envelope:
        """Puts `amount` cents in an envelope of `count` shares, each at least 1 cent. Returns the
        envelope.

        The same call again changes nothing. A finished envelope is forgotten after the retention
        time, 7 days by default, and from then on its id makes a new one.

        Errorcodes: 3 if the amount cannot make such shares. 5 if an envelope with this id was
        made with other parameters, or by another program. 6 for over 100,000 shares.

        :param sender_id: Who sends it, and gets the refund.
        :param ttl_seconds: How long it stays open. 24 hours by default.
        :param split: How the amount is cut. `random` by default.
        :param min_share: The fewest cents that a share may have. 1 by default.
        :param max_share: The most cents that a share may have.
        :param metadata: Any JSON of up to 2 KiB, such as a greeting.
        """
        return await self._call_as(
            "CreateEnvelope",
            [envelope_id, amount, count, *given(sender_id=sender_id, ttl_seconds=ttl_seconds, split=split, min_share=min_share, max_share=max_share, metadata=metadata)],
            lambda value: types.Envelope._from_json(value),
            call,
        )

    async def send_envelope(
        self,
        envelope_id: types.Name,
        sender_id: types.Name,
        currency: types.Name,
        amount: int,
        count: int,
        *,
        ttl_seconds: int | None = None,
        split: types.Split | None = None,
        min_share: int | None = None,
        max_share: int | None = None,
        metadata: Any | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Envelope:
        """Makes an envelope as `CreateEnvelope` does, and pays for it from the sender's balance.
        Returns the envelope.

        Each grab credits its grabber, and the refund credits the sender. The same call again pays
        nothing.

        Errorcodes: 5 if the balance is too small, or on a Cluster the envelope is in another
        partition than its currency. Also those of `CreateEnvelope`.

        :param ttl_seconds: How long it stays open. 24 hours by default.
        :param split: How the amount is cut. `random` by default.
        :param min_share: The fewest cents that a share may have. 1 by default.
        :param max_share: The most cents that a share may have.
        :param metadata: Any JSON of up to 2 KiB, such as a greeting.
        """
        return await self._call_as(
            "SendEnvelope",
            [envelope_id, sender_id, currency, amount, count, *given(ttl_seconds=ttl_seconds, split=split, min_share=min_share, max_share=max_share, metadata=metadata)],
            lambda value: types.Envelope._from_json(value),
            call,
        )

    async def grab(
        self,
        user_id: types.Name,
        envelope_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> int:
        """Takes one share of an envelope for a user, and returns it in cents.

        Returns -1 if this user has one already, and -2 if none is left: the envelope is emptied,
        closed, expired or unknown. A share of an envelope with a currency is credited to the
        user.

        Errorcodes: 5 if the envelope's currency is in another partition. 6 if the user's balance
        would pass 2^53 - 1.
        """
        return await self._call_as(
            "Grab",
            [user_id, envelope_id],
            lambda value: cast("int", value),
            call,
        )

    async def get_envelope(
        self,
        envelope_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Envelope | None:
        """Returns an envelope, or `null`."""
        return await self._call_as(
            "GetEnvelope",
            [envelope_id],
            lambda value: None if (it := value) is None else types.Envelope._from_json(it),
            call,
        )

    async def close_envelope(
        self,
        envelope_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Envelope:
        """Closes an open envelope and refunds what is left, once. Returns the envelope as it then
        is.

        Errorcodes: 4 if there is no such envelope. 5 if its currency is in another partition. 6
        if the sender's balance is above 2^62.
        """
        return await self._call_as(
            "CloseEnvelope",
            [envelope_id],
            lambda value: types.Envelope._from_json(value),
            call,
        )

    async def get_grab(
        self,
        user_id: types.Name,
        envelope_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Grab | None:
        """Returns a user's share of an envelope, or `null`."""
        return await self._call_as(
            "GetGrab",
            [user_id, envelope_id],
            lambda value: None if (it := value) is None else types.Grab._from_json(it),
            call,
        )

    async def list_grabs(
        self,
        envelope_id: types.Name,
        start: int,
        count: int,
        **call: Unpack[CallOptions],
    ) -> types.Grabs:
        """Lists up to `count` grabs of an envelope from index `start`, in the order that they were
        made.

        Errorcodes: 4 if there is no such envelope.
        """
        return await self._call_as(
            "ListGrabs",
            [envelope_id, start, count],
            lambda value: types.Grabs._from_json(value),
            call,
        )

    async def list_envelopes(
        self,
        *,
        sender_id: types.Name | None = None,
        state: types.EnvelopeState | None = None,
        cursor: str | None = None,
        count: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.EnvelopePage:
        """Lists the envelopes that are in Redis, newest first, a page at a time.

        A page can be short if some have just ended, so go on until `next` is `null`.

        :param sender_id: Only those of this sender.
        :param state: Only those in this state.
        :param cursor: The `next` of the page before.
        :param count: The most rows. 100 by default.
        """
        return await self._call_as(
            "ListEnvelopes",
            [*given(sender_id=sender_id, state=state, cursor=cursor, count=count)],
            lambda value: types.EnvelopePage._from_json(value),
            call,
        )

    async def read_events(
        self,
        cursor: types.Name | None,
        count: int,
        *,
        wait_ms: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Events:
        """Reads up to `count` events of the ledger in commit order, from cursor `null` or an earlier
        `next`.

        No event is ever skipped. At the end there are no events, and `next` stays good for later
        ones. A page has at most 10,000 events, whatever `count` is. While it waits, so do the
        replies to later calls on its connection.

        Errorcodes: 5 if the store has no ledger, or the cursor is from another ledger.

        :param wait_ms: How long to wait for an event at the feed's end, up to 5,000 ms. Not at
        all by default.
        """
        return await self._call_as(
            "ReadEvents",
            [cursor, count, *given(wait_ms=wait_ms)],
            lambda value: types.Events._from_json(value),
            call,
        )

    async def list_events(
        self,
        *,
        user_id: types.Name | None = None,
        target_id: types.Name | None = None,
        hold_id: types.Name | None = None,
        kind: types.EventKind | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        cursor: str | None = None,
        count: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.EventPage:
        """Lists the ledger's events that match, newest first.

        With several filters a page can be short, or even empty, so go on until `next` is `null`.

        Errorcodes: 5 if the store has no ledger.

        :param user_id: The sender, grabber, buyer or winner, or whose balance it is.
        :param target_id: The envelope, the good, the board or the currency.
        :param hold_id: The hold, order or cart.
        :param kind: What happened.
        :param since: At this time or later.
        :param until: Before this time.
        :param cursor: The `next` of the page before.
        :param count: The most rows. 100 by default.
        """
        return await self._call_as(
            "ListEvents",
            [*given(user_id=user_id, target_id=target_id, hold_id=hold_id, kind=kind, since=since, until=until, cursor=cursor, count=count)],
            lambda value: types.EventPage._from_json(value),
            call,
        )

    async def ping(
        self,
        **call: Unpack[CallOptions],
    ) -> str:
        """Returns `"pong"`, without asking Redis."""
        return await self._call_as(
            "Ping",
            [],
            lambda value: cast("str", value),
            call,
        )

    async def list_methods(
        self,
        **call: Unpack[CallOptions],
    ) -> list[types.MethodInfo]:
        """Describes every method: its docs, its role, and JSON Schemas of its parameters and its
        result.
        """
        return await self._call_as(
            "ListMethods",
            [],
            lambda value: [types.MethodInfo._from_json(item) for item in value],
            call,
        )

    async def get_access(
        self,
        **call: Unpack[CallOptions],
    ) -> types.Access:
        """Returns this caller's role, and the methods that it may call."""
        return await self._call_as(
            "GetAccess",
            [],
            lambda value: types.Access._from_json(value),
            call,
        )

    async def get_call_stats(
        self,
        **call: Unpack[CallOptions],
    ) -> types.CallStats:
        """Counts the calls that this node has answered since it started, by method, errorcode and
        latency.
        """
        return await self._call_as(
            "GetCallStats",
            [],
            lambda value: types.CallStats._from_json(value),
            call,
        )

    async def status(
        self,
        **call: Unpack[CallOptions],
    ) -> types.Status:
        """Reports the node's version, its store, its queue depth and the ledger's backlog.

        It answers while Redis is away, too.
        """
        return await self._call_as(
            "Status",
            [],
            lambda value: types.Status._from_json(value),
            call,
        )

    async def add_player_exp(
        self,
        player_id: int,
        exp: int,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Adds experience to a player, who gains a level for every 100, or as the level curve says.

        Returns `false` if there is no such player. A fraction of `exp` is dropped. Negative `exp`
        can take a player's exp below 0, but never takes a level. A player joins the ranking at
        the first level-up.

        Errorcodes: 6 if the exp or the level would pass its limit.
        """
        return await self._call_as(
            "AddPlayerExp",
            [player_id, exp],
            lambda value: cast("bool", value),
            call,
        )

    async def gain_exp(
        self,
        player_id: int,
        exp: int,
        **call: Unpack[CallOptions],
    ) -> types.Gain:
        """Adds experience as `AddPlayerExp` does, and returns what it did.

        Errorcodes: 4 if there is no such player. 6 if the exp or the level would pass its limit.
        """
        return await self._call_as(
            "GainExp",
            [player_id, exp],
            lambda value: types.Gain._from_json(value),
            call,
        )

    async def set_level_curve(
        self,
        steps: Sequence[int] | None,
        **call: Unpack[CallOptions],
    ) -> list[int] | None:
        """Sets the exp from each level to the next, starting at level 1. Returns the steps.

        Past the last step, exp grows and the level does not. `null` means 100 for every level.
        Levels already reached are kept, and the new curve applies to a player's stored exp when
        the player next gains some.
        """
        return await self._call_as(
            "SetLevelCurve",
            [steps],
            lambda value: cast("list[int] | None", value),
            call,
        )

    async def get_level_curve(
        self,
        **call: Unpack[CallOptions],
    ) -> list[int] | None:
        """Returns the steps of the level curve, or `null` if every level takes 100."""
        return await self._call_as(
            "GetLevelCurve",
            [],
            lambda value: cast("list[int] | None", value),
            call,
        )

    async def get_player_by_lv_rank(
        self,
        start: int,
        count: int,
        **call: Unpack[CallOptions],
    ) -> list[types.Player]:
        """Lists ranked players as one snapshot: the highest level first, then the first to reach it.

        The window is Redis's `start` to `start + count - 1`, where a negative index counts from
        the end. So `0, 0` is everyone.
        """
        return await self._call_as(
            "GetPlayerByLvRank",
            [start, count],
            lambda value: [types.Player._from_json(item) for item in value],
            call,
        )

    async def set_player(
        self,
        player_id: int,
        player_name: str,
        *,
        lv: int | None = None,
        exp: int | None = None,
        online: bool | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Player:
        """Creates a player, at level 1 and online, or updates what is given. Returns the player.

        A new level moves the player in the ranking, behind those already at it. Level 1 is
        unranked.

        :param lv: The level. 1 for a new player.
        :param exp: Experience, 0 for a new player. If it is enough for more levels, they come at
        the next `AddPlayerExp`.
        :param online: Whether the player is online. `true` for a new player.
        """
        return await self._call_as(
            "SetPlayer",
            [player_id, player_name, *given(lv=lv, exp=exp, online=online)],
            lambda value: types.Player._from_json(value),
            call,
        )

    async def load_players(
        self,
        rows: Sequence[types.LoadedPlayer],
        **call: Unpack[CallOptions],
    ) -> int:
        """Creates or updates up to 1,000 players at once, as `ranknode-cli load lv` does. Returns
        how many are new.

        Each goes behind those who are at their level already, so equal levels rank in the order
        of the rows.
        """
        return await self._call_as(
            "LoadPlayers",
            [rows],
            lambda value: cast("int", value),
            call,
        )

    async def get_player(
        self,
        player_id: int,
        **call: Unpack[CallOptions],
    ) -> types.Player | None:
        """Returns a player, or `null`."""
        return await self._call_as(
            "GetPlayer",
            [player_id],
            lambda value: None if (it := value) is None else types.Player._from_json(it),
            call,
        )

    async def delete_player(
        self,
        player_id: int,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Deletes a player, from the ranking too. Returns `false` if there was none."""
        return await self._call_as(
            "DeletePlayer",
            [player_id],
            lambda value: cast("bool", value),
            call,
        )

    async def set_stock(
        self,
        good_id: types.Name,
        total: int,
        *,
        per_user_limit: int | Remove | None = None,
        opens_at: datetime | Remove | None = None,
        closes_at: datetime | Remove | None = None,
        price: int | Remove | None = None,
        currency: types.Name | Remove | None = None,
        limit_period: types.Cadence | Remove | None = None,
        timezone: str | Remove | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Stock:
        """Puts a good on sale, or changes its total or its rules. Returns the stock.

        Sales are kept. An option that is left out stays as it is, and `null` removes it.

        With a price, a sale, hold or cart pays from its buyer's balance when it is made.
        Cancelling, expiry and refunds give back the price that was paid.

        With a `limit_period`, the limit starts afresh at local midnight: daily, on Monday, or on
        the first.

        Errorcodes: 5 if the total is below what is sold and held, or on a Cluster the good is in
        another partition than its currency.

        :param per_user_limit: The most that one user may buy and hold.
        :param opens_at: When the sale opens.
        :param closes_at: When the sale closes.
        :param price: What each unit costs its buyer's balance. It needs `currency`, and removing
        either removes both.
        :param currency: The currency of the price.
        :param limit_period: Makes `per_user_limit` hold for each day, week or month. It needs
        that limit, and is removed with it.
        :param timezone: The IANA time zone of `limit_period`, such as `Asia/Shanghai`. `UTC` by
        default.
        """
        return await self._call_as(
            "SetStock",
            [good_id, total, *given(per_user_limit=per_user_limit, opens_at=opens_at, closes_at=closes_at, price=price, currency=currency, limit_period=limit_period, timezone=timezone)],
            lambda value: types.Stock._from_json(value),
            call,
        )

    async def delete_stock(
        self,
        good_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Deletes a good with its buyers' counts. Returns `false` if there was none.

        Its orders can no longer be refunded, and leave Redis after the retention time. A new good
        with the same id starts afresh, and knows nothing of them.

        Errorcodes: 5 while any of its units are held.
        """
        return await self._call_as(
            "DeleteStock",
            [good_id],
            lambda value: cast("bool", value),
            call,
        )

    async def add_stock(
        self,
        good_id: types.Name,
        units: int,
        **call: Unpack[CallOptions],
    ) -> types.Stock:
        """Adds units to a good's total, or takes some from it if they are negative. Returns the
        stock.

        Unlike `SetStock`, it is right when several callers restock at once.

        Errorcodes: 4 if there is no such good. 5 if the total would be below what is sold and
        held. 6 if it would pass 2^53 - 1.
        """
        return await self._call_as(
            "AddStock",
            [good_id, units],
            lambda value: types.Stock._from_json(value),
            call,
        )

    async def get_stock(
        self,
        good_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Stock | None:
        """Returns a good's stock, or `null`.

        An expired hold counts as held until it is freed. That lags when over 1,000 expire at
        once, and a sale that needs their units meanwhile gets errorcode 8. None is freed while
        writes of stock are refused.
        """
        return await self._call_as(
            "GetStock",
            [good_id],
            lambda value: None if (it := value) is None else types.Stock._from_json(it),
            call,
        )

    async def reserve(
        self,
        good_id: types.Name,
        quantity: int,
        *,
        user_id: types.Name | None = None,
        order_id: types.Name | None = None,
        **call: Unpack[CallOptions],
    ) -> int:
        """Sells `quantity` units of a good, all or none. Returns `quantity`, or 0 if it cannot be
        had.

        It cannot be had if the good is short, unknown or not on sale now, or the user would pass
        its limit or cannot pay its price.

        With an `order_id`, the same call again sells nothing and returns `quantity`, or 0 once
        all of the order is refunded.

        Errorcodes: 3 if the good needs a `user_id`. 5 if the `order_id` was used with another
        quantity or user, or for a hold or a cart, or if the good's currency is in another
        partition.

        :param user_id: The buyer. A good with a price or a per-user limit needs one.
        :param order_id: Stores the sale as a confirmed hold with this id, which can be looked up
        and refunded.
        """
        return await self._call_as(
            "Reserve",
            [good_id, quantity, *given(user_id=user_id, order_id=order_id)],
            lambda value: cast("int", value),
            call,
        )

    async def hold_cart(
        self,
        cart_id: types.Name,
        items: Sequence[types.CartItem],
        *,
        user_id: types.Name | None = None,
        ttl_seconds: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Cart:
        """Sets aside every item or none, until they are confirmed or cancelled, or their time runs
        out. Returns the cart.

        It takes 1 to 100 items, each good once. Each becomes a hold with the cart's id, which
        `GetHold` and `RefundHold` work on. If any cannot be had the cart's state is `refused`,
        and nothing is stored. The same call again returns the cart's present state.

        On a Cluster, give the cart and its goods the same tag, as in `{shop}cart-1` and
        `{shop}sword`.

        Errorcodes: 3 if a good needs a `user_id`. 5 if the id was used with other items or
        another user, or for a hold or an order, or on a Cluster a good is in another partition
        than the cart.

        :param user_id: The buyer. A good with a price or a per-user limit needs one.
        :param ttl_seconds: How long the units are held. 15 minutes by default.
        """
        return await self._call_as(
            "HoldCart",
            [cart_id, items, *given(user_id=user_id, ttl_seconds=ttl_seconds)],
            lambda value: types.Cart._from_json(value),
            call,
        )

    async def confirm_cart(
        self,
        cart_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Cart:
        """Sells all of a cart if it is held. Returns the cart as it then is, so a late call gets
        `expired`.

        Errorcodes: 4 if there is no such cart.
        """
        return await self._call_as(
            "ConfirmCart",
            [cart_id],
            lambda value: types.Cart._from_json(value),
            call,
        )

    async def cancel_cart(
        self,
        cart_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Cart:
        """Frees all of a cart if it is held. Returns the cart as it then is.

        A cancel that overtakes its cart makes that cart `cancelled` when it arrives.

        Errorcodes: 5 if the currency that paid for it is in another partition. 6 if the buyer's
        balance is above 2^62.
        """
        return await self._call_as(
            "CancelCart",
            [cart_id],
            lambda value: types.Cart._from_json(value),
            call,
        )

    async def extend_cart(
        self,
        cart_id: types.Name,
        ttl_seconds: int,
        **call: Unpack[CallOptions],
    ) -> types.Cart:
        """Extends a held cart, so that it lasts at least `ttl_seconds` from now. Returns the cart as
        it then is.

        Errorcodes: 4 if there is no such cart.
        """
        return await self._call_as(
            "ExtendCart",
            [cart_id, ttl_seconds],
            lambda value: types.Cart._from_json(value),
            call,
        )

    async def get_cart(
        self,
        cart_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Cart | None:
        """Returns a cart, or `null`."""
        return await self._call_as(
            "GetCart",
            [cart_id],
            lambda value: None if (it := value) is None else types.Cart._from_json(it),
            call,
        )

    async def hold(
        self,
        good_id: types.Name,
        hold_id: types.Name,
        quantity: int,
        *,
        user_id: types.Name | None = None,
        ttl_seconds: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Hold:
        """Sets units aside until they are confirmed or cancelled, or their time runs out. Returns
        the hold.

        If they cannot be had its state is `refused`, and nothing is stored. The same call again
        returns the hold's present state.

        Errorcodes: 3 if the good needs a `user_id`. 5 if the id was used with another quantity or
        user, or for an order or a cart, or if the good's currency is in another partition.

        :param user_id: The buyer. A good with a price or a per-user limit needs one.
        :param ttl_seconds: How long the units are held. 15 minutes by default.
        """
        return await self._call_as(
            "Hold",
            [good_id, hold_id, quantity, *given(user_id=user_id, ttl_seconds=ttl_seconds)],
            lambda value: types.Hold._from_json(value),
            call,
        )

    async def confirm_hold(
        self,
        good_id: types.Name,
        hold_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Hold:
        """Sells a hold's units if it is held. Returns the hold as it then is, so a late call gets
        `expired`.

        Errorcodes: 4 if there is no such hold. 5 if the hold is an item of a cart, or its good
        was deleted.
        """
        return await self._call_as(
            "ConfirmHold",
            [good_id, hold_id],
            lambda value: types.Hold._from_json(value),
            call,
        )

    async def cancel_hold(
        self,
        good_id: types.Name,
        hold_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Hold:
        """Frees a hold's units if it is held. Returns the hold as it then is.

        A cancel that overtakes its hold makes that hold `cancelled` when it arrives.

        Errorcodes: 5 if the hold is an item of a cart, or the currency that paid for it is in
        another partition. 6 if the buyer's balance is above 2^62.
        """
        return await self._call_as(
            "CancelHold",
            [good_id, hold_id],
            lambda value: types.Hold._from_json(value),
            call,
        )

    async def extend_hold(
        self,
        good_id: types.Name,
        hold_id: types.Name,
        ttl_seconds: int,
        **call: Unpack[CallOptions],
    ) -> types.Hold:
        """Extends a held hold, so that it lasts at least `ttl_seconds` from now. Returns the hold as
        it then is.

        Errorcodes: 4 if there is no such hold. 5 if the hold is an item of a cart, or its good
        was deleted.
        """
        return await self._call_as(
            "ExtendHold",
            [good_id, hold_id, ttl_seconds],
            lambda value: types.Hold._from_json(value),
            call,
        )

    async def refund_hold(
        self,
        good_id: types.Name,
        hold_id: types.Name,
        *,
        quantity: int | None = None,
        restock: bool | None = None,
        if_refunded: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.Hold:
        """Refunds units of a confirmed hold, order or item of a cart. Returns the hold as it then
        is.

        They go back on sale unless `restock` is `false`. Each call with a `quantity` refunds
        more, so retry it only with its request id.

        A hold that is no longer held is forgotten after the retention time, 7 days by default.
        From then on it cannot be refunded, and its id makes a new hold.

        Errorcodes: 4 if there is no such hold. 5 if `quantity` is above what is left,
        `if_refunded` does not hold, or the good was deleted. 6 if the buyer's balance is above
        2^62.

        :param quantity: The units to refund. All that are left by default.
        :param restock: Whether the units go back on sale, as they do by default. If not, the
        good's total falls by as many.
        :param if_refunded: Refunds only if exactly this many units have been refunded so far. So
        two people who act on one complaint refund it once.
        """
        return await self._call_as(
            "RefundHold",
            [good_id, hold_id, *given(quantity=quantity, restock=restock, if_refunded=if_refunded)],
            lambda value: types.Hold._from_json(value),
            call,
        )

    async def get_hold(
        self,
        good_id: types.Name,
        hold_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Hold | None:
        """Returns a hold, or `null`."""
        return await self._call_as(
            "GetHold",
            [good_id, hold_id],
            lambda value: None if (it := value) is None else types.Hold._from_json(it),
            call,
        )

    async def list_holds(
        self,
        good_id: types.Name,
        start: int,
        count: int,
        **call: Unpack[CallOptions],
    ) -> types.Holds:
        """Lists up to `count` of a good's held holds from index `start`, the first to expire first.

        The items of carts are among them. An unknown good has none.
        """
        return await self._call_as(
            "ListHolds",
            [good_id, start, count],
            lambda value: types.Holds._from_json(value),
            call,
        )

    async def list_stock(
        self,
        *,
        prefix: str | None = None,
        cursor: str | None = None,
        count: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.StockPage:
        """Lists the goods by the bytes of their ids, a page at a time.

        A good that another program made in Redis is listed after `SetStock`, `AddStock` or
        `ranknode upgrade`.

        :param prefix: What the ids must start with.
        :param cursor: The `next` of the page before.
        :param count: The most rows. 100 by default.
        """
        return await self._call_as(
            "ListStock",
            [*given(prefix=prefix, cursor=cursor, count=count)],
            lambda value: types.StockPage._from_json(value),
            call,
        )

    async def ban_user(
        self,
        user_id: types.Name,
        banned: bool,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Bans a user from every board, future ones too, or lifts that ban. Returns `false` if it
        was so already.

        It acts as `BanMember` does, and on `lv` too if the id is an integer. Lifting it leaves a
        board's own ban. It leaves a board of teams alone.

        Errorcodes: 6 if a partition's boards keep over 200,000 periods. 9 on a Cluster if only
        some partitions have the change, so call again.
        """
        return await self._call_as(
            "BanUser",
            [user_id, banned],
            lambda value: cast("bool", value),
            call,
        )

    async def is_user_banned(
        self,
        user_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> bool:
        """Returns whether `BanUser` has banned a user from every board."""
        return await self._call_as(
            "IsUserBanned",
            [user_id],
            lambda value: cast("bool", value),
            call,
        )

    async def list_banned_users(
        self,
        *,
        cursor: str | None = None,
        count: int | None = None,
        **call: Unpack[CallOptions],
    ) -> types.BanPage:
        """Lists the users whom `BanUser` has banned from every board, in pages as
        `ListBannedMembers` gives them.

        :param cursor: The `next` of the page before.
        :param count: About how many rows. 100 by default.
        """
        return await self._call_as(
            "ListBannedUsers",
            [*given(cursor=cursor, count=count)],
            lambda value: types.BanPage._from_json(value),
            call,
        )

    async def erase_user(
        self,
        user_id: types.Name,
        **call: Unpack[CallOptions],
    ) -> types.Erasure:
        """Erases a user, about a second's work at a time. Call it again, with a fresh request id,
        until `done`.

        It deletes the player and the open scores. Elsewhere, the ledger included, one random
        pseudonym takes the id's place and the metadata is dropped, so ranks and sums stand. It
        leaves a board of teams alone.

        Errorcodes: 5 while the user has a held hold, or has sent or grabbed an open envelope.
        """
        return await self._call_as(
            "EraseUser",
            [user_id],
            lambda value: types.Erasure._from_json(value),
            call,
        )

    async def credit(
        self,
        user_id: types.Name,
        currency: types.Name,
        amount: int,
        *,
        reason: types.Name | None = None,
        **call: Unpack[CallOptions],
    ) -> int:
        """Adds to a user's balance of a currency, which needs no creating. Returns the new balance.

        The call is not in the admin log: its `credited` event has the name of the caller's token.
        Each call adds more, so retry it only with its request id.

        Errorcodes: 5 while the user is being erased. 6 if the balance would pass 2^53 - 1, or the
        partition has 10,000 currencies.

        :param reason: Why the balance changes, in up to 128 bytes. The event has it. The method's
        name by default.
        """
        return await self._call_as(
            "Credit",
            [user_id, currency, amount, *given(reason=reason)],
            lambda value: cast("int", value),
            call,
        )

    async def debit(
        self,
        user_id: types.Name,
        currency: types.Name,
        amount: int,
        *,
        reason: types.Name | None = None,
        **call: Unpack[CallOptions],
    ) -> int:
        """Takes from a user's balance of a currency. Returns the new balance.

        Each call takes more, so retry it only with its request id.

        Errorcodes: 5 if the balance is too small. The text gives the balance.

        :param reason: Why the balance changes, in up to 128 bytes. The event has it. The method's
        name by default.
        """
        return await self._call_as(
            "Debit",
            [user_id, currency, amount, *given(reason=reason)],
            lambda value: cast("int", value),
            call,
        )

    async def get_balances(
        self,
        user_id: types.Name,
        currencies: Sequence[types.Name],
        **call: Unpack[CallOptions],
    ) -> dict[str, int]:
        """Returns a user's balance of each of these currencies, with 0 for none.

        On a Cluster it reads each partition apart, and within `Atomic` the currencies must be in
        one.
        """
        return await self._call_as(
            "GetBalances",
            [user_id, currencies],
            lambda value: cast("dict[str, int]", value),
            call,
        )

    async def list_currencies(
        self,
        **call: Unpack[CallOptions],
    ) -> list[str]:
        """Lists, by name, the currencies in which anyone has had a balance."""
        return await self._call_as(
            "ListCurrencies",
            [],
            lambda value: cast("list[str]", value),
            call,
        )
