"""What the methods take and return. Generated from the method table by scripts/generate. Do not edit."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

Name = str | int
"""An id other than a player's. 7 is the same as "7", and replies have the string."""

AlertKind = Literal[
    "healing",
    "ledger_went_back",
    "writes_paused",
    "ledger_away",
    "writes_refused",
    "no_replica",
    "redis_went_back",
    "other_store_in_consul",
]
"""One of these words, or one that a later release adds.

healing: Redis may lack events of the ledger, and calls on money and stock are refused
until it has them.
ledger_went_back: The ledger lacks events that were drained into it, and gets no more.
writes_paused: An export has paused writes.
ledger_away: The ledger takes no events, since its database is away or a commit has
stalled.
writes_refused: Redis takes no writes, or they could not be kept.
no_replica: The store has had a replica, and now a master has none.
redis_went_back: Within the last hour, Redis was found to have lost acknowledged writes.
other_store_in_consul: Consul lists the nodes of another store under this node's service
name, so this node stays out.
"""

Cadence = Literal[
    "none",
    "daily",
    "weekly",
    "monthly",
]
"""One of these words, or one that a later release adds.

none: Never.
daily: Every day.
weekly: Every Monday, or on the weekday of `starts_at`.
monthly: On the first of every month, or on the day of `starts_at`.
"""

EnvelopeState = Literal[
    "open",
    "emptied",
    "closed",
    "expired",
]
"""One of these words, or one that a later release adds.

open: Shares can be grabbed.
emptied: Every share was grabbed.
closed: `CloseEnvelope` refunded the rest.
expired: Its time ran out, and the rest was refunded.
"""

EventKind = Literal[
    "envelope_created",
    "grabbed",
    "envelope_refunded",
    "stock_set",
    "stock_deleted",
    "reserved",
    "hold_created",
    "hold_confirmed",
    "hold_cancelled",
    "hold_expired",
    "hold_refunded",
    "hold_extended",
    "reward_due",
    "reward_claimed",
    "board_deleted",
    "credited",
    "debited",
]
"""One of these words, or one that a later release adds.

envelope_created: The sender put `amount` cents in an envelope.
grabbed: The user grabbed `amount` cents.
envelope_refunded: The envelope closed or expired, and `amount` cents go back to the
sender.
stock_set: The good's total became `amount`.
stock_deleted: The good was deleted, with `amount` units sold. Nothing is paid or taken
back.
reserved: `Reserve` sold `amount` units.
hold_created: `amount` units were set aside.
hold_confirmed: `amount` held units were sold.
hold_cancelled: `amount` held units were freed by a cancel.
hold_expired: `amount` held units were freed by the deadline.
hold_refunded: `amount` sold units were refunded. If they do not go back on sale, a
`stock_set` follows.
hold_extended: A hold of `amount` units got a later deadline.
reward_due: The user won a prize of `amount`. It is theirs to claim, or on a board with a
currency, is credited next.
reward_claimed: The user claimed a prize of `amount`.
board_deleted: A board was deleted with its prizes, whose claims had come to `amount`.
Nothing is paid or taken back.
credited: The user's balance of the currency rose by `amount`.
debited: The user's balance of the currency fell by `amount`.
"""

HoldState = Literal[
    "held",
    "confirmed",
    "cancelled",
    "expired",
    "refunded",
    "refused",
]
"""One of these words, or one that a later release adds.

held: Its units are set aside.
confirmed: Its units are sold, and not all of them are refunded.
cancelled: `CancelHold` freed its units.
expired: Its time ran out, which freed its units.
refunded: `RefundHold` took all its sold units back.
refused: The units could not be had. A refusal is not stored.
"""

Members = Literal[
    "users",
    "teams",
]
"""One of these words, or one that a later release adds.

users: Users, whom `BanUser` and `EraseUser` reach.
teams: Guilds, clans or anything else that is not a user, even if it has a user's id.
"""

Operator = Literal[
    "best",
    "set",
    "sum",
]
"""One of these words, or one that a later release adds.

best: Replaces it if it is better.
set: Replaces it.
sum: Adds to it.
"""

Order = Literal[
    "desc",
    "asc",
]
"""One of these words, or one that a later release adds.

desc: The highest.
asc: The lowest.
"""

RefusalReason = Literal[
    "sold_out",
    "user_limit",
    "not_open",
    "unknown_good",
    "insufficient_funds",
]
"""One of these words, or one that a later release adds.

sold_out: Too few units are available.
user_limit: The user would pass the good's limit.
not_open: The sale has not opened, or has closed.
unknown_good: There is no such good.
insufficient_funds: The buyer's balance does not cover the price.
"""

Role = Literal[
    "read",
    "write",
    "admin",
]
"""One of these words, or one that a later release adds.

read: Look things up.
write: Set players, and give exp, scores, shares and units.
admin: Create money, stock and boards; delete, ban, and read events.
"""

Split = Literal[
    "random",
    "equal",
]
"""One of these words, or one that a later release adds.

random: Every split whose shares are within the bounds is equally likely.
equal: Shares differ by at most 1 cent.
"""

Ties = Literal[
    "first",
    "shared",
]
"""One of these words, or one that a later release adds.

first: The first to reach it ranks higher.
shared: They share a rank, as in 1, 2, 2, 4.
"""


@dataclass(frozen=True, slots=True)
class Access:
    """Who a caller is, and what it may call."""

    role: Role
    """The higher of the roles of its address and its token."""
    name: str | None
    """The name of its token, if that has one."""
    methods: list[str]
    """The methods that it may call."""
    has_tokens: bool
    """Whether the node has any tokens."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Access:
        return cls(
            json["role"],
            json.get("name"),
            json["methods"],
            json["has_tokens"],
        )


@dataclass(frozen=True, slots=True)
class AdminCall:
    """A write that someone may have to answer for."""

    at: datetime
    """When it reached Redis."""
    caller: str | None
    """The name of the caller's token. Null if it had none."""
    address: str | None
    """The caller's IP address. Null for a caller in the node's own process."""
    func_name: str
    """The method."""
    params: list[Any]
    """Its parameters. A value of over 1 KiB is given as its size, such as "(2048 bytes)", and so
    are the rows of a load.
    """
    errorcode: int
    """How it ended. It is 9 while the call runs, and stays so if its node or caller left before
    the end.
    """
    unfinished: bool | None = None
    """Only for an `EraseUser` that did a part of the work, and had to be called again: `true`."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> AdminCall:
        return cls(
            datetime.fromisoformat(json["at"]),
            json.get("caller"),
            json.get("address"),
            json["func_name"],
            json["params"],
            json["errorcode"],
            json.get("unfinished"),
        )


@dataclass(frozen=True, slots=True)
class AdminCallPage:
    """A page of the admin log."""

    calls: list[AdminCall]
    """The calls, newest first."""
    next: str | None
    """The cursor of the next page. Null at the end."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> AdminCallPage:
        return cls(
            [AdminCall._from_json(item) for item in json["calls"]],
            json.get("next"),
        )


@dataclass(frozen=True, slots=True)
class Alert:
    """Something that an operator should know of."""

    kind: AlertKind
    """What kind of thing it is."""
    message: str
    """What has happened, and what to do."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Alert:
        return cls(
            json["kind"],
            json["message"],
        )


@dataclass(frozen=True, slots=True)
class BanPage:
    """A page of those who are banned."""

    banned: list[str]
    """Their ids."""
    next: str | None
    """The cursor of the next page. Null at the end."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> BanPage:
        return cls(
            json["banned"],
            json.get("next"),
        )


@dataclass(frozen=True, slots=True)
class Board:
    """A leaderboard's rules."""

    board: str
    """The board's name."""
    order: Order
    """Which scores rank first."""
    operator: Operator
    """What a submitted score does to the stored one."""
    period: Cadence | None
    """How often the board starts afresh. Null if it never does."""
    timezone: str
    """The time zone in which periods turn: at midnight, or at the local time of `starts_at`."""
    keep: int
    """How many past periods are kept."""
    starts_at: datetime | None
    """The first instant at which a score can be made."""
    ends_at: datetime | None
    """The first instant at which no score can be made."""
    every: int | None
    """How many days, weeks or months a period lasts, if that was given."""
    subscore: Order | None
    """Which subscores rank first among equal scores. Null if it has none."""
    ties: Ties
    """How equal results rank."""
    group_size: int | None
    """The members of a league's group. Null if all rank together."""
    max_submissions: int | None
    """How many scores a member may submit in a period."""
    rewards: list[Reward] | None
    """The prizes of the periods that are not yet final, by rising rank."""
    metadata: Any
    """What its maker stored with it."""
    final: bool
    """Whether `FinalizeBoard` has made all of it final."""
    currency: str | None = None
    """Only on a board that credits its prizes: their currency."""
    members: Members | None = None
    """Only on a board of teams: `teams`."""
    reward_threshold: int | None = None
    """Only on a board that has one: the worst score that wins a prize."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Board:
        return cls(
            json["board"],
            json["order"],
            json["operator"],
            json.get("period"),
            json["timezone"],
            json["keep"],
            None if (it := json.get("starts_at")) is None else datetime.fromisoformat(it),
            None if (it := json.get("ends_at")) is None else datetime.fromisoformat(it),
            json.get("every"),
            json.get("subscore"),
            json["ties"],
            json.get("group_size"),
            json.get("max_submissions"),
            None if (it := json.get("rewards")) is None else [Reward._from_json(item) for item in it],
            json.get("metadata"),
            json["final"],
            json.get("currency"),
            json.get("members"),
            json.get("reward_threshold"),
        )


@dataclass(frozen=True, slots=True)
class CallStats:
    """The calls that a node has answered since it started."""

    started_at: datetime
    """When the node started. Counts can be compared only while this is the same."""
    uptime_ms: int
    """How long it has run."""
    latency_bounds_ms: list[float]
    """The rising upper bounds of the buckets of `calls_by_latency`, whose last bucket has no
    bound.
    """
    methods: list[MethodStats]
    """The methods that have had calls."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> CallStats:
        return cls(
            datetime.fromisoformat(json["started_at"]),
            json["uptime_ms"],
            json["latency_bounds_ms"],
            [MethodStats._from_json(item) for item in json["methods"]],
        )


@dataclass(frozen=True, slots=True)
class Cart:
    """Holds on several goods, which are made, confirmed, cancelled and expired together."""

    cart_id: str
    """The cart's id, which is also the `hold_id` of each item."""
    user_id: str | None
    """The buyer."""
    items: list[CartItem]
    """What it holds. Empty for a cancel whose cart has not arrived."""
    state: HoldState
    """Where the cart is in its life. It is `confirmed` until all of it is refunded."""
    reason: RefusalReason | None
    """Why it was refused, if it was."""
    refused_good_id: str | None
    """The first good that could not be had, if it was refused."""
    expires_at: datetime | None
    """When it expires, if it is still held then. Null if it never held anything."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Cart:
        return cls(
            json["cart_id"],
            json.get("user_id"),
            [CartItem._from_json(item) for item in json["items"]],
            json["state"],
            json.get("reason"),
            json.get("refused_good_id"),
            None if (it := json.get("expires_at")) is None else datetime.fromisoformat(it),
        )


@dataclass(frozen=True, slots=True)
class CartItem:
    """Some units of one good."""

    good_id: str
    """The good."""
    quantity: int
    """The units."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> CartItem:
        return cls(
            json["good_id"],
            json["quantity"],
        )


@dataclass(frozen=True, slots=True)
class Claim:
    """A member's prize for one period."""

    rank: int
    """The rank that won it."""
    amount: int
    """The prize."""
    claimed_at: datetime
    """When it was first claimed."""
    first: bool
    """Whether this call made the claim. Only then is it to be paid."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Claim:
        return cls(
            json["rank"],
            json["amount"],
            datetime.fromisoformat(json["claimed_at"]),
            json["first"],
        )


@dataclass(frozen=True, slots=True)
class Entry:
    """A member's place on a board."""

    rank: int
    """The place from 1: on the whole board, or in a league, in the group."""
    member: str
    """Who holds it."""
    score: int
    """The score."""
    percentile: float
    """The share of the board or group at or below this rank, in percent to two decimals. The
    first has 100.
    """
    metadata: Any
    """What was submitted with the score. On the board `lv`, the player."""
    subscore: int | None = None
    """Only on a board with subscores."""
    group: int | None = None
    """Only in a league: the member's group, from 1."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Entry:
        return cls(
            json["rank"],
            json["member"],
            json["score"],
            json["percentile"],
            json.get("metadata"),
            json.get("subscore"),
            json.get("group"),
        )


@dataclass(frozen=True, slots=True)
class Envelope:
    """A red envelope. Its amount is what was grabbed, plus what remains, plus what was refunded."""

    envelope_id: str
    """The envelope's id."""
    sender_id: str | None
    """Who sent it, and gets the refund."""
    amount: int
    """The cents put in."""
    count: int
    """The number of shares."""
    grabbed_count: int
    """The number of shares grabbed."""
    remaining: int
    """The cents still to be grabbed."""
    refunded: int
    """The cents given back when it closed or expired."""
    state: EnvelopeState
    """Whether it is open, or how it ended."""
    luckiest: Luckiest | None
    """The largest share, the earliest among equals. Null while the envelope is open."""
    created_at: datetime
    """When it was made."""
    expires_at: datetime
    """When it expires, if it is still open then."""
    min_share: int | None
    """The fewest cents that a share may have, if that was given."""
    max_share: int | None
    """The most cents that a share may have, if that was given."""
    metadata: Any
    """What its maker stored with it."""
    currency: str | None = None
    """Only if `SendEnvelope` made it: the currency that it was paid in, and that it pays."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Envelope:
        return cls(
            json["envelope_id"],
            json.get("sender_id"),
            json["amount"],
            json["count"],
            json["grabbed_count"],
            json["remaining"],
            json["refunded"],
            json["state"],
            None if (it := json.get("luckiest")) is None else Luckiest._from_json(it),
            datetime.fromisoformat(json["created_at"]),
            datetime.fromisoformat(json["expires_at"]),
            json.get("min_share"),
            json.get("max_share"),
            json.get("metadata"),
            json.get("currency"),
        )


@dataclass(frozen=True, slots=True)
class EnvelopePage:
    """A page of envelopes."""

    envelopes: list[Envelope]
    """The envelopes, newest first."""
    next: str | None
    """The cursor of the next page. Null at the end."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> EnvelopePage:
        return cls(
            [Envelope._from_json(item) for item in json["envelopes"]],
            json.get("next"),
        )


@dataclass(frozen=True, slots=True)
class Erasure:
    """How far the erasure of a user has come."""

    done: bool
    """Whether it has finished. If not, call again with a fresh request id."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Erasure:
        return cls(
            json["done"],
        )


@dataclass(frozen=True, slots=True)
class Event:
    """One movement of money, stock or a prize."""

    event_id: str
    """Unique to the event, and so a follower's idempotency key."""
    kind: EventKind
    """What happened."""
    target_id: str
    """The envelope, the good, the board or the currency."""
    user_id: str | None
    """The sender, grabber, buyer or winner, or whose balance it is."""
    hold_id: str | None
    """The hold, order or cart, if it concerns one."""
    amount: int
    """Cents, units, a prize, or an amount of a currency."""
    currency: str | None
    """Only for an envelope or a prize that pays through wallets: the currency. The next event is
    the payment.
    """
    at: datetime
    """When it happened, by Redis's clock."""
    period: str | None = None
    """Only for a prize of a board with periods: the period."""
    reason: str | None = None
    """Only for `credited` and `debited`: the reason that was given, or the kind and the target
    of the event that is the cause, as in `grabbed:party`.
    """
    caller: str | None = None
    """Only for a `Credit`, `Debit` or `RefundHold` under a token that has a name: that name."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Event:
        return cls(
            json["event_id"],
            json["kind"],
            json["target_id"],
            json.get("user_id"),
            json.get("hold_id"),
            json["amount"],
            json.get("currency"),
            datetime.fromisoformat(json["at"]),
            json.get("period"),
            json.get("reason"),
            json.get("caller"),
        )


@dataclass(frozen=True, slots=True)
class EventPage:
    """A page of the events that a search found."""

    events: list[Event]
    """The events, newest first."""
    next: str | None
    """The cursor of the next page. Null at the end."""
    behind_because: str | None = None
    """Only while new events do not reach the ledger, so that the latest may be missing: the
    cause.
    """

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> EventPage:
        return cls(
            [Event._from_json(item) for item in json["events"]],
            json.get("next"),
            json.get("behind_because"),
        )


@dataclass(frozen=True, slots=True)
class Events:
    """The next events of the ledger."""

    events: list[Event]
    """The events, in commit order."""
    next: str
    """The cursor that reads on from here. Keep it as it is: its form may change."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Events:
        return cls(
            [Event._from_json(item) for item in json["events"]],
            json["next"],
        )


@dataclass(frozen=True, slots=True)
class Gain:
    """What some experience did for a player."""

    player: Player
    """The player afterwards."""
    levels_gained: int
    """The levels that the player gained."""
    rank: int | None
    """The place in the level ranking, from 1. Null if the player is unranked or banned."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Gain:
        return cls(
            Player._from_json(json["player"]),
            json["levels_gained"],
            json.get("rank"),
        )


@dataclass(frozen=True, slots=True)
class Grab:
    """One user's share of an envelope."""

    user_id: str
    """Who grabbed it."""
    amount: int | None
    """The share in cents. Null if the Redis recipe recorded the grab, since it keeps no amount."""
    at: datetime | None
    """When. Null if the Redis recipe recorded the grab."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Grab:
        return cls(
            json["user_id"],
            json.get("amount"),
            None if (it := json.get("at")) is None else datetime.fromisoformat(it),
        )


@dataclass(frozen=True, slots=True)
class Grabs:
    """Some of an envelope's grabs."""

    total: int
    """How many grabs there are in all."""
    entries: list[Grab]
    """The grabs asked for, in the order made."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Grabs:
        return cls(
            json["total"],
            [Grab._from_json(item) for item in json["entries"]],
        )


@dataclass(frozen=True, slots=True)
class Hold:
    """Units set aside while a buyer pays. An order and each item of a cart are holds too."""

    good_id: str
    """The good."""
    hold_id: str
    """The hold's id, such as an order number."""
    user_id: str | None
    """The buyer."""
    quantity: int
    """The units. 0 for a cancel whose hold has not arrived."""
    state: HoldState
    """Where the hold is in its life."""
    reason: RefusalReason | None
    """Why it was refused, if it was."""
    expires_at: datetime | None
    """When it expires, if it is still held then. Null if it never held anything."""
    refunded: int
    """The units that have been refunded."""
    price: int | None = None
    """Only if it was paid for from a balance: what each unit cost."""
    currency: str | None = None
    """Only if it was paid for from a balance: the currency of that."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Hold:
        return cls(
            json["good_id"],
            json["hold_id"],
            json.get("user_id"),
            json["quantity"],
            json["state"],
            json.get("reason"),
            None if (it := json.get("expires_at")) is None else datetime.fromisoformat(it),
            json["refunded"],
            json.get("price"),
            json.get("currency"),
        )


@dataclass(frozen=True, slots=True)
class Holds:
    """Some of a good's held holds."""

    total: int
    """How many there are in all."""
    entries: list[Hold]
    """The holds asked for, by rising deadline."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Holds:
        return cls(
            json["total"],
            [Hold._from_json(item) for item in json["entries"]],
        )


@dataclass(frozen=True, slots=True)
class LoadedPlayer:
    """One row of `LoadPlayers`."""

    player_id: int
    """The player's id."""
    player_name: str
    """The name that others see."""
    lv: int
    """The level, from 1."""
    exp: int | None = None
    """Only to change it: experience toward the next level. 0 for a new player."""
    online: bool | None = None
    """Only to change it: whether the player is online. `true` for a new player."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> LoadedPlayer:
        return cls(
            json["player_id"],
            json["player_name"],
            json["lv"],
            json.get("exp"),
            json.get("online"),
        )


@dataclass(frozen=True, slots=True)
class LoadedScore:
    """One row of `LoadScores`."""

    member: str
    """Whose score it is."""
    score: int
    """The score."""
    subscore: int | None = None
    """Only for a board with subscores. 0 by default."""
    metadata: Any = None
    """Only to replace what is stored with the score."""
    group: int | None = None
    """Only for a league: the group, from 1. By default it is the member's own, or the one that
    is filling.
    """

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> LoadedScore:
        return cls(
            json["member"],
            json["score"],
            json.get("subscore"),
            json.get("metadata"),
            json.get("group"),
        )


@dataclass(frozen=True, slots=True)
class Luckiest:
    """The largest share, the earliest among equals. Null while the envelope is open."""

    user_id: str
    """Who grabbed it."""
    amount: int
    """The share in cents."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Luckiest:
        return cls(
            json["user_id"],
            json["amount"],
        )


@dataclass(frozen=True, slots=True)
class MethodInfo:
    """A method, as `ListMethods` describes it."""

    name: str
    """The `func_name` that calls it."""
    doc: str
    """What it does."""
    role: Role | None
    """The role that it needs. Null if anyone may call it."""
    params: list[ParamInfo]
    """Its parameters, in order."""
    returns: Any
    """The JSON Schema of its return value."""
    read_only: bool
    """Whether it changes nothing, so that it needs no request id."""
    subject: str
    """The group of methods that it is in, such as `boards`."""
    atomic: bool
    """Whether `Atomic` takes it."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> MethodInfo:
        return cls(
            json["name"],
            json["doc"],
            json.get("role"),
            [ParamInfo._from_json(item) for item in json["params"]],
            json.get("returns"),
            json["read_only"],
            json["subject"],
            json["atomic"],
        )


@dataclass(frozen=True, slots=True)
class MethodStats:
    """The calls of one method."""

    func_name: str | None
    """The method. Null for requests that named none."""
    calls_by_errorcode: list[int]
    """How many ended with each errorcode, from 0."""
    calls_by_latency: list[int]
    """How many are in each bucket, by the time from reading the request to having its reply."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> MethodStats:
        return cls(
            json.get("func_name"),
            json["calls_by_errorcode"],
            json["calls_by_latency"],
        )


@dataclass(frozen=True, slots=True)
class Page:
    """Some entries of a board, as one snapshot."""

    total: int
    """How many members the board ranks. In a league, how many the group has, except for
    `GetRanks`.
    """
    period: str | None
    """The period that was read. Null on a board with none."""
    entries: list[Entry]
    """The entries, in rank order."""
    groups: int | None = None
    """Only in a league: how many groups the period has."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Page:
        return cls(
            json["total"],
            json.get("period"),
            [Entry._from_json(item) for item in json["entries"]],
            json.get("groups"),
        )


@dataclass(frozen=True, slots=True)
class ParamInfo:
    """A parameter of a method."""

    name: str
    """Its name."""
    optional: bool
    """Whether it may be left out."""
    schema: Any
    """Its JSON Schema."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> ParamInfo:
        return cls(
            json["name"],
            json["optional"],
            json.get("schema"),
        )


@dataclass(frozen=True, slots=True)
class Period:
    """One period of a board."""

    period: str
    """Its name: `2026-03-01`, `2026-W09` or `2026-03`. On a board with `starts_at`, its first
    local date.
    """
    starts_at: datetime
    """Its first instant."""
    ends_at: datetime
    """The first instant after it."""
    final: bool
    """Whether it can no longer change."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Period:
        return cls(
            json["period"],
            datetime.fromisoformat(json["starts_at"]),
            datetime.fromisoformat(json["ends_at"]),
            json["final"],
        )


@dataclass(frozen=True, slots=True)
class Player:
    """The player afterwards."""

    player_id: int
    """The player's id."""
    player_name: str
    """The name that others see."""
    exp: int
    """Experience toward the next level, which takes 100 unless there is a level curve."""
    lv: int
    """The level, from 1."""
    online: bool
    """Whether the player is online."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Player:
        return cls(
            json["player_id"],
            json["player_name"],
            json["exp"],
            json["lv"],
            json["online"],
        )


@dataclass(frozen=True, slots=True)
class Reward:
    """A prize for each of a range of ranks: from just after the previous reward's `to_rank`,
    through this one's.
    """

    to_rank: int
    """The last rank that gets it."""
    amount: int
    """What each of those members gets."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Reward:
        return cls(
            json["to_rank"],
            json["amount"],
        )


@dataclass(frozen=True, slots=True)
class RewardPage:
    """A page of a period's winners."""

    rewards: list[Winner]
    """The winners, best first."""
    next: str | None
    """The cursor of the next page. Null at the end."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> RewardPage:
        return cls(
            [Winner._from_json(item) for item in json["rewards"]],
            json.get("next"),
        )


@dataclass(frozen=True, slots=True)
class Standing:
    """A member's place in the current period of one board."""

    board: str
    """The board's name."""
    period: str | None
    """The period. Null on a board with none."""
    entry: Entry
    """The member's entry."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Standing:
        return cls(
            json["board"],
            json.get("period"),
            Entry._from_json(json["entry"]),
        )


@dataclass(frozen=True, slots=True)
class Status:
    """How a node is doing."""

    version: str
    """The release of ranknode."""
    store: StoreStatus
    """Its Redis."""
    queue_depth: int
    """The calls on this node that wait for their turn at Redis."""
    ledger_backlog: int | None
    """The events that have not reached the ledger. Null with no ledger, or while Redis is away."""
    alerts: list[Alert]
    """What an operator should know of. Empty if all is well."""
    ledger_reachable: bool | None
    """Whether the ledger's database answered when it was last used. Null if this node has no
    ledger.
    """

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Status:
        return cls(
            json["version"],
            StoreStatus._from_json(json["store"]),
            json["queue_depth"],
            json.get("ledger_backlog"),
            [Alert._from_json(item) for item in json["alerts"]],
            json.get("ledger_reachable"),
        )


@dataclass(frozen=True, slots=True)
class Stock:
    """The stock of a good. Its total is what is sold, plus what is held, plus what is available."""

    good_id: str
    """The good's id."""
    total: int
    """The units put on sale."""
    released: int
    """The units sold, less those refunded. Despite its name, it does not count holds that were
    freed.
    """
    held: int
    """The units in holds that are not yet confirmed."""
    available: int
    """The units that can still be had."""
    per_user_limit: int | None
    """The most that one user may buy and hold."""
    opens_at: datetime | None
    """When the sale opens."""
    closes_at: datetime | None
    """When the sale closes."""
    price: int | None = None
    """Only for a good with a price: what each unit costs."""
    currency: str | None = None
    """Only for a good with a price: the currency of that."""
    limit_period: Cadence | None = None
    """Only if the per-user limit starts afresh: how often it does."""
    timezone: str | None = None
    """Only with `limit_period`: the time zone at whose midnight that happens."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Stock:
        return cls(
            json["good_id"],
            json["total"],
            json["released"],
            json["held"],
            json["available"],
            json.get("per_user_limit"),
            None if (it := json.get("opens_at")) is None else datetime.fromisoformat(it),
            None if (it := json.get("closes_at")) is None else datetime.fromisoformat(it),
            json.get("price"),
            json.get("currency"),
            json.get("limit_period"),
            json.get("timezone"),
        )


@dataclass(frozen=True, slots=True)
class StockPage:
    """A page of goods."""

    stocks: list[Stock]
    """The goods, by id."""
    next: str | None
    """The cursor of the next page. Null at the end."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> StockPage:
        return cls(
            [Stock._from_json(item) for item in json["stocks"]],
            json.get("next"),
        )


@dataclass(frozen=True, slots=True)
class StoreStatus:
    """Its Redis."""

    url: str
    """Where it is, without credentials."""
    namespace: str | None
    """The prefix of its keys."""
    partitions: int
    """The number of partitions."""
    reachable_partitions: int
    """The number of partitions that answered just now."""
    format: int
    """The format of the stored data."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> StoreStatus:
        return cls(
            json["url"],
            json.get("namespace"),
            json["partitions"],
            json["reachable_partitions"],
            json["format"],
        )


@dataclass(frozen=True, slots=True)
class Winner:
    """A winner of a final period."""

    member: str
    """Who it is."""
    rank: int
    """The rank that won. In a league it is within the group."""
    amount: int
    """The prize."""
    claimed_at: datetime | None
    """When it was claimed, or credited by a board with a currency. Null until then."""

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> Winner:
        return cls(
            json["member"],
            json["rank"],
            json["amount"],
            None if (it := json.get("claimed_at")) is None else datetime.fromisoformat(it),
        )
