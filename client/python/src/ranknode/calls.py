"""The calls that `atomic` takes. Generated from the method table by scripts/generate. Do not edit."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Any, cast

from . import types
from ._call import Call
from ._request import Remove


def submit_score(
    board: types.Name,
    member: types.Name,
    score: int,
    *,
    metadata: Any | None = None,
    at: datetime | None = None,
    subscore: int | None = None,
) -> Call[types.Entry]:
    """Submits a score, which the board's operator applies. Returns the member's entry."""
    return Call(
        "SubmitScore",
        [board, member, score],
        lambda value: types.Entry._from_json(value),
        {"metadata": metadata, "at": at, "subscore": subscore},
    )


def get_range(
    board: types.Name,
    start: int,
    count: int,
    *,
    period: str | None = None,
    group: int | None = None,
) -> Call[types.Page]:
    """Returns up to `count` entries from index `start`, where 0 is the leader. A league needs
    `group`.
    """
    return Call(
        "GetRange",
        [board, start, count],
        lambda value: types.Page._from_json(value),
        {"period": period, "group": group},
    )


def get_around(
    board: types.Name,
    member: types.Name,
    count: int,
    *,
    period: str | None = None,
) -> Call[types.Page]:
    """Returns `count` entries with the member in the middle, or as near it as the board's ends
    allow.
    """
    return Call(
        "GetAround",
        [board, member, count],
        lambda value: types.Page._from_json(value),
        {"period": period},
    )


def get_ranks(
    board: types.Name,
    members: Sequence[types.Name],
    *,
    period: str | None = None,
) -> Call[types.Page]:
    """Returns the entries of these members in rank order, leaving out those with no rank."""
    return Call(
        "GetRanks",
        [board, members],
        lambda value: types.Page._from_json(value),
        {"period": period},
    )


def remove_score(
    board: types.Name,
    member: types.Name,
    *,
    period: str | None = None,
) -> Call[bool]:
    """Removes a member's score from one period. Returns `false` if there was none."""
    return Call(
        "RemoveScore",
        [board, member],
        lambda value: cast("bool", value),
        {"period": period},
    )


def ban_member(
    board: types.Name,
    member: types.Name,
    banned: bool,
) -> Call[bool]:
    """Bans a member from a board, or lifts the ban. Returns `false` if that was so already."""
    return Call(
        "BanMember",
        [board, member, banned],
        lambda value: cast("bool", value),
        {},
    )


def is_member_banned(
    board: types.Name,
    member: types.Name,
) -> Call[bool]:
    """Returns whether `BanMember` has banned a member from a board. `IsUserBanned` tells of the
    other kind of ban.
    """
    return Call(
        "IsMemberBanned",
        [board, member],
        lambda value: cast("bool", value),
        {},
    )


def list_banned_members(
    board: types.Name,
    *,
    cursor: str | None = None,
    count: int | None = None,
) -> Call[types.BanPage]:
    """Lists the members whom `BanMember` has banned from a board, in no order."""
    return Call(
        "ListBannedMembers",
        [board],
        lambda value: types.BanPage._from_json(value),
        {"cursor": cursor, "count": count},
    )


def set_score(
    board: types.Name,
    member: types.Name,
    score: int,
    *,
    period: str | None = None,
    subscore: int | None = None,
    metadata: Any | None = None,
) -> Call[types.Entry]:
    """Corrects a member's score, whatever the board's operator. Returns the member's entry."""
    return Call(
        "SetScore",
        [board, member, score],
        lambda value: types.Entry._from_json(value),
        {"period": period, "subscore": subscore, "metadata": metadata},
    )


def load_scores(
    board: types.Name,
    rows: Sequence[types.LoadedScore],
    *,
    period: str | None = None,
) -> Call[int]:
    """Stores up to 1,000 scores at once, as `ranknode-cli load` does. Returns how many of the
    members are new.
    """
    return Call(
        "LoadScores",
        [board, rows],
        lambda value: cast("int", value),
        {"period": period},
    )


def claim_reward(
    board: types.Name,
    member: types.Name,
    *,
    period: str | None = None,
) -> Call[types.Claim | None]:
    """Claims a member's prize for a final period. Returns the claim, or `null` if no prize is
    due.
    """
    return Call(
        "ClaimReward",
        [board, member],
        lambda value: None if (it := value) is None else types.Claim._from_json(it),
        {"period": period},
    )


def list_rewards(
    board: types.Name,
    *,
    period: str | None = None,
    cursor: str | None = None,
    count: int | None = None,
    member: types.Name | None = None,
) -> Call[types.RewardPage]:
    """Lists the winners of a final period by rank, each with their prize and the time of any
    claim.
    """
    return Call(
        "ListRewards",
        [board],
        lambda value: types.RewardPage._from_json(value),
        {"period": period, "cursor": cursor, "count": count, "member": member},
    )


def create_board(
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
) -> Call[types.Board]:
    """Makes a leaderboard, and returns it."""
    return Call(
        "CreateBoard",
        [board],
        lambda value: types.Board._from_json(value),
        {"order": order, "operator": operator, "period": period, "timezone": timezone, "keep": keep, "starts_at": starts_at, "ends_at": ends_at, "every": every, "subscore": subscore, "ties": ties, "group_size": group_size, "max_submissions": max_submissions, "rewards": rewards, "reward_threshold": reward_threshold, "currency": currency, "members": members, "metadata": metadata},
    )


def preview_periods(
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
) -> Call[list[types.Period]]:
    """Lists up to `count` periods that a board with these options would have, from its current
    one.
    """
    return Call(
        "PreviewPeriods",
        [count],
        lambda value: [types.Period._from_json(item) for item in value],
        {"order": order, "operator": operator, "period": period, "timezone": timezone, "keep": keep, "starts_at": starts_at, "ends_at": ends_at, "every": every, "subscore": subscore, "ties": ties, "group_size": group_size, "max_submissions": max_submissions, "rewards": rewards, "reward_threshold": reward_threshold, "currency": currency, "members": members, "metadata": metadata},
    )


def get_board(
    board: types.Name,
) -> Call[types.Board | None]:
    """Returns a board, or `null`."""
    return Call(
        "GetBoard",
        [board],
        lambda value: None if (it := value) is None else types.Board._from_json(it),
        {},
    )


def update_board(
    board: types.Name,
    *,
    ends_at: datetime | Remove | None = None,
    keep: int | None = None,
    max_submissions: int | Remove | None = None,
    rewards: Sequence[types.Reward] | Remove | None = None,
    reward_threshold: int | Remove | None = None,
    members: types.Members | None = None,
    metadata: Any | Remove | None = None,
) -> Call[types.Board]:
    """Changes some rules of a board, and returns it."""
    return Call(
        "UpdateBoard",
        [board],
        lambda value: types.Board._from_json(value),
        {"ends_at": ends_at, "keep": keep, "max_submissions": max_submissions, "rewards": rewards, "reward_threshold": reward_threshold, "members": members, "metadata": metadata},
    )


def delete_board(
    board: types.Name,
) -> Call[bool]:
    """Deletes a board with all its periods, bans and claims. Returns `false` if there was none."""
    return Call(
        "DeleteBoard",
        [board],
        lambda value: cast("bool", value),
        {},
    )


def list_periods(
    board: types.Name,
) -> Call[list[types.Period]]:
    """Lists a board's current period, and the kept ones that have had a score or are final,
    newest first.
    """
    return Call(
        "ListPeriods",
        [board],
        lambda value: [types.Period._from_json(item) for item in value],
        {},
    )


def create_envelope(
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
) -> Call[types.Envelope]:
    """Puts `amount` cents in an envelope of `count` shares, each at least 1 cent. Returns the
    envelope.
    """
    return Call(
        "CreateEnvelope",
        [envelope_id, amount, count],
        lambda value: types.Envelope._from_json(value),
        {"sender_id": sender_id, "ttl_seconds": ttl_seconds, "split": split, "min_share": min_share, "max_share": max_share, "metadata": metadata},
    )


def send_envelope(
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
) -> Call[types.Envelope]:
    """Makes an envelope as `CreateEnvelope` does, and pays for it from the sender's balance.
    Returns the envelope.
    """
    return Call(
        "SendEnvelope",
        [envelope_id, sender_id, currency, amount, count],
        lambda value: types.Envelope._from_json(value),
        {"ttl_seconds": ttl_seconds, "split": split, "min_share": min_share, "max_share": max_share, "metadata": metadata},
    )


def grab(
    user_id: types.Name,
    envelope_id: types.Name,
) -> Call[int]:
    """Takes one share of an envelope for a user, and returns it in cents."""
    return Call(
        "Grab",
        [user_id, envelope_id],
        lambda value: cast("int", value),
        {},
    )


def get_envelope(
    envelope_id: types.Name,
) -> Call[types.Envelope | None]:
    """Returns an envelope, or `null`."""
    return Call(
        "GetEnvelope",
        [envelope_id],
        lambda value: None if (it := value) is None else types.Envelope._from_json(it),
        {},
    )


def close_envelope(
    envelope_id: types.Name,
) -> Call[types.Envelope]:
    """Closes an open envelope and refunds what is left, once. Returns the envelope as it then
    is.
    """
    return Call(
        "CloseEnvelope",
        [envelope_id],
        lambda value: types.Envelope._from_json(value),
        {},
    )


def get_grab(
    user_id: types.Name,
    envelope_id: types.Name,
) -> Call[types.Grab | None]:
    """Returns a user's share of an envelope, or `null`."""
    return Call(
        "GetGrab",
        [user_id, envelope_id],
        lambda value: None if (it := value) is None else types.Grab._from_json(it),
        {},
    )


def list_grabs(
    envelope_id: types.Name,
    start: int,
    count: int,
) -> Call[types.Grabs]:
    """Lists up to `count` grabs of an envelope from index `start`, in the order that they were
    made.
    """
    return Call(
        "ListGrabs",
        [envelope_id, start, count],
        lambda value: types.Grabs._from_json(value),
        {},
    )


def add_player_exp(
    player_id: int,
    exp: int,
) -> Call[bool]:
    """Adds experience to a player, who gains a level for every 100, or as the level curve says."""
    return Call(
        "AddPlayerExp",
        [player_id, exp],
        lambda value: cast("bool", value),
        {},
    )


def gain_exp(
    player_id: int,
    exp: int,
) -> Call[types.Gain]:
    """Adds experience as `AddPlayerExp` does, and returns what it did."""
    return Call(
        "GainExp",
        [player_id, exp],
        lambda value: types.Gain._from_json(value),
        {},
    )


def set_level_curve(
    steps: Sequence[int] | None,
) -> Call[list[int] | None]:
    """Sets the exp from each level to the next, starting at level 1. Returns the steps."""
    return Call(
        "SetLevelCurve",
        [steps],
        lambda value: cast("list[int] | None", value),
        {},
    )


def get_level_curve(
) -> Call[list[int] | None]:
    """Returns the steps of the level curve, or `null` if every level takes 100."""
    return Call(
        "GetLevelCurve",
        [],
        lambda value: cast("list[int] | None", value),
        {},
    )


def get_player_by_lv_rank(
    start: int,
    count: int,
) -> Call[list[types.Player]]:
    """Lists ranked players as one snapshot: the highest level first, then the first to reach it."""
    return Call(
        "GetPlayerByLvRank",
        [start, count],
        lambda value: [types.Player._from_json(item) for item in value],
        {},
    )


def set_player(
    player_id: int,
    player_name: str,
    *,
    lv: int | None = None,
    exp: int | None = None,
    online: bool | None = None,
) -> Call[types.Player]:
    """Creates a player, at level 1 and online, or updates what is given. Returns the player."""
    return Call(
        "SetPlayer",
        [player_id, player_name],
        lambda value: types.Player._from_json(value),
        {"lv": lv, "exp": exp, "online": online},
    )


def load_players(
    rows: Sequence[types.LoadedPlayer],
) -> Call[int]:
    """Creates or updates up to 1,000 players at once, as `ranknode-cli load lv` does. Returns
    how many are new.
    """
    return Call(
        "LoadPlayers",
        [rows],
        lambda value: cast("int", value),
        {},
    )


def get_player(
    player_id: int,
) -> Call[types.Player | None]:
    """Returns a player, or `null`."""
    return Call(
        "GetPlayer",
        [player_id],
        lambda value: None if (it := value) is None else types.Player._from_json(it),
        {},
    )


def delete_player(
    player_id: int,
) -> Call[bool]:
    """Deletes a player, from the ranking too. Returns `false` if there was none."""
    return Call(
        "DeletePlayer",
        [player_id],
        lambda value: cast("bool", value),
        {},
    )


def set_stock(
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
) -> Call[types.Stock]:
    """Puts a good on sale, or changes its total or its rules. Returns the stock."""
    return Call(
        "SetStock",
        [good_id, total],
        lambda value: types.Stock._from_json(value),
        {"per_user_limit": per_user_limit, "opens_at": opens_at, "closes_at": closes_at, "price": price, "currency": currency, "limit_period": limit_period, "timezone": timezone},
    )


def delete_stock(
    good_id: types.Name,
) -> Call[bool]:
    """Deletes a good with its buyers' counts. Returns `false` if there was none."""
    return Call(
        "DeleteStock",
        [good_id],
        lambda value: cast("bool", value),
        {},
    )


def add_stock(
    good_id: types.Name,
    units: int,
) -> Call[types.Stock]:
    """Adds units to a good's total, or takes some from it if they are negative. Returns the
    stock.
    """
    return Call(
        "AddStock",
        [good_id, units],
        lambda value: types.Stock._from_json(value),
        {},
    )


def get_stock(
    good_id: types.Name,
) -> Call[types.Stock | None]:
    """Returns a good's stock, or `null`."""
    return Call(
        "GetStock",
        [good_id],
        lambda value: None if (it := value) is None else types.Stock._from_json(it),
        {},
    )


def reserve(
    good_id: types.Name,
    quantity: int,
    *,
    user_id: types.Name | None = None,
    order_id: types.Name | None = None,
) -> Call[int]:
    """Sells `quantity` units of a good, all or none. Returns `quantity`, or 0 if it cannot be
    had.
    """
    return Call(
        "Reserve",
        [good_id, quantity],
        lambda value: cast("int", value),
        {"user_id": user_id, "order_id": order_id},
    )


def hold_cart(
    cart_id: types.Name,
    items: Sequence[types.CartItem],
    *,
    user_id: types.Name | None = None,
    ttl_seconds: int | None = None,
) -> Call[types.Cart]:
    """Sets aside every item or none, until they are confirmed or cancelled, or their time runs
    out. Returns the cart.
    """
    return Call(
        "HoldCart",
        [cart_id, items],
        lambda value: types.Cart._from_json(value),
        {"user_id": user_id, "ttl_seconds": ttl_seconds},
    )


def confirm_cart(
    cart_id: types.Name,
) -> Call[types.Cart]:
    """Sells all of a cart if it is held. Returns the cart as it then is, so a late call gets
    `expired`.
    """
    return Call(
        "ConfirmCart",
        [cart_id],
        lambda value: types.Cart._from_json(value),
        {},
    )


def cancel_cart(
    cart_id: types.Name,
) -> Call[types.Cart]:
    """Frees all of a cart if it is held. Returns the cart as it then is."""
    return Call(
        "CancelCart",
        [cart_id],
        lambda value: types.Cart._from_json(value),
        {},
    )


def extend_cart(
    cart_id: types.Name,
    ttl_seconds: int,
) -> Call[types.Cart]:
    """Extends a held cart, so that it lasts at least `ttl_seconds` from now. Returns the cart as
    it then is.
    """
    return Call(
        "ExtendCart",
        [cart_id, ttl_seconds],
        lambda value: types.Cart._from_json(value),
        {},
    )


def get_cart(
    cart_id: types.Name,
) -> Call[types.Cart | None]:
    """Returns a cart, or `null`."""
    return Call(
        "GetCart",
        [cart_id],
        lambda value: None if (it := value) is None else types.Cart._from_json(it),
        {},
    )


def hold(
    good_id: types.Name,
    hold_id: types.Name,
    quantity: int,
    *,
    user_id: types.Name | None = None,
    ttl_seconds: int | None = None,
) -> Call[types.Hold]:
    """Sets units aside until they are confirmed or cancelled, or their time runs out. Returns
    the hold.
    """
    return Call(
        "Hold",
        [good_id, hold_id, quantity],
        lambda value: types.Hold._from_json(value),
        {"user_id": user_id, "ttl_seconds": ttl_seconds},
    )


def confirm_hold(
    good_id: types.Name,
    hold_id: types.Name,
) -> Call[types.Hold]:
    """Sells a hold's units if it is held. Returns the hold as it then is, so a late call gets
    `expired`.
    """
    return Call(
        "ConfirmHold",
        [good_id, hold_id],
        lambda value: types.Hold._from_json(value),
        {},
    )


def cancel_hold(
    good_id: types.Name,
    hold_id: types.Name,
) -> Call[types.Hold]:
    """Frees a hold's units if it is held. Returns the hold as it then is."""
    return Call(
        "CancelHold",
        [good_id, hold_id],
        lambda value: types.Hold._from_json(value),
        {},
    )


def extend_hold(
    good_id: types.Name,
    hold_id: types.Name,
    ttl_seconds: int,
) -> Call[types.Hold]:
    """Extends a held hold, so that it lasts at least `ttl_seconds` from now. Returns the hold as
    it then is.
    """
    return Call(
        "ExtendHold",
        [good_id, hold_id, ttl_seconds],
        lambda value: types.Hold._from_json(value),
        {},
    )


def refund_hold(
    good_id: types.Name,
    hold_id: types.Name,
    *,
    quantity: int | None = None,
    restock: bool | None = None,
    if_refunded: int | None = None,
) -> Call[types.Hold]:
    """Refunds units of a confirmed hold, order or item of a cart. Returns the hold as it then
    is.
    """
    return Call(
        "RefundHold",
        [good_id, hold_id],
        lambda value: types.Hold._from_json(value),
        {"quantity": quantity, "restock": restock, "if_refunded": if_refunded},
    )


def get_hold(
    good_id: types.Name,
    hold_id: types.Name,
) -> Call[types.Hold | None]:
    """Returns a hold, or `null`."""
    return Call(
        "GetHold",
        [good_id, hold_id],
        lambda value: None if (it := value) is None else types.Hold._from_json(it),
        {},
    )


def list_holds(
    good_id: types.Name,
    start: int,
    count: int,
) -> Call[types.Holds]:
    """Lists up to `count` of a good's held holds from index `start`, the first to expire first."""
    return Call(
        "ListHolds",
        [good_id, start, count],
        lambda value: types.Holds._from_json(value),
        {},
    )


def is_user_banned(
    user_id: types.Name,
) -> Call[bool]:
    """Returns whether `BanUser` has banned a user from every board."""
    return Call(
        "IsUserBanned",
        [user_id],
        lambda value: cast("bool", value),
        {},
    )


def list_banned_users(
    *,
    cursor: str | None = None,
    count: int | None = None,
) -> Call[types.BanPage]:
    """Lists the users whom `BanUser` has banned from every board, in pages as
    `ListBannedMembers` gives them.
    """
    return Call(
        "ListBannedUsers",
        [],
        lambda value: types.BanPage._from_json(value),
        {"cursor": cursor, "count": count},
    )


def credit(
    user_id: types.Name,
    currency: types.Name,
    amount: int,
    *,
    reason: types.Name | None = None,
) -> Call[int]:
    """Adds to a user's balance of a currency, which needs no creating. Returns the new balance."""
    return Call(
        "Credit",
        [user_id, currency, amount],
        lambda value: cast("int", value),
        {"reason": reason},
    )


def debit(
    user_id: types.Name,
    currency: types.Name,
    amount: int,
    *,
    reason: types.Name | None = None,
) -> Call[int]:
    """Takes from a user's balance of a currency. Returns the new balance."""
    return Call(
        "Debit",
        [user_id, currency, amount],
        lambda value: cast("int", value),
        {"reason": reason},
    )


def get_balances(
    user_id: types.Name,
    currencies: Sequence[types.Name],
) -> Call[dict[str, int]]:
    """Returns a user's balance of each of these currencies, with 0 for none."""
    return Call(
        "GetBalances",
        [user_id, currencies],
        lambda value: cast("dict[str, int]", value),
        {},
    )
