// Generated from the method table by scripts/generate. Do not edit.

/** An id other than a player's. 7 is the same as "7", and replies have the string. */
export type Name = string | number | bigint;

/** A player's id, which is a 64-bit integer. Replies have it as a string, so that no digit is lost. */
export type PlayerId = string | number | bigint;

/**
 * One of these words, or one that a later release adds.
 *
 * - `healing`: Redis may lack events of the ledger, and calls on money and stock are refused
 * until it has them.
 * - `ledger_went_back`: The ledger lacks events that were drained into it, and gets no more.
 * - `writes_paused`: An export has paused writes.
 * - `ledger_away`: The ledger takes no events, since its database is away or a commit has
 * stalled.
 * - `writes_refused`: Redis takes no writes, or they could not be kept.
 * - `no_replica`: The store has had a replica, and now a master has none.
 * - `redis_went_back`: Within the last hour, Redis was found to have lost acknowledged
 * writes.
 * - `other_store_in_consul`: Consul lists the nodes of another store under this node's
 * service name, so this node stays out.
 */
export type AlertKind =
  | "healing"
  | "ledger_went_back"
  | "writes_paused"
  | "ledger_away"
  | "writes_refused"
  | "no_replica"
  | "redis_went_back"
  | "other_store_in_consul";

/**
 * One of these words, or one that a later release adds.
 *
 * - `none`: Never.
 * - `daily`: Every day.
 * - `weekly`: Every Monday, or on the weekday of `starts_at`.
 * - `monthly`: On the first of every month, or on the day of `starts_at`.
 */
export type Cadence =
  | "none"
  | "daily"
  | "weekly"
  | "monthly";

/**
 * One of these words, or one that a later release adds.
 *
 * - `open`: Shares can be grabbed.
 * - `emptied`: Every share was grabbed.
 * - `closed`: `CloseEnvelope` refunded the rest.
 * - `expired`: Its time ran out, and the rest was refunded.
 */
export type EnvelopeState =
  | "open"
  | "emptied"
  | "closed"
  | "expired";

/**
 * One of these words, or one that a later release adds.
 *
 * - `envelope_created`: The sender put `amount` cents in an envelope.
 * - `grabbed`: The user grabbed `amount` cents.
 * - `envelope_refunded`: The envelope closed or expired, and `amount` cents go back to the
 * sender.
 * - `stock_set`: The good's total became `amount`.
 * - `stock_deleted`: The good was deleted, with `amount` units sold. Nothing is paid or
 * taken back.
 * - `reserved`: `Reserve` sold `amount` units.
 * - `hold_created`: `amount` units were set aside.
 * - `hold_confirmed`: `amount` held units were sold.
 * - `hold_cancelled`: `amount` held units were freed by a cancel.
 * - `hold_expired`: `amount` held units were freed by the deadline.
 * - `hold_refunded`: `amount` sold units were refunded. If they do not go back on sale, a
 * `stock_set` follows.
 * - `hold_extended`: A hold of `amount` units got a later deadline.
 * - `reward_due`: The user won a prize of `amount`. It is theirs to claim, or on a board
 * with a currency, is credited next.
 * - `reward_claimed`: The user claimed a prize of `amount`.
 * - `board_deleted`: A board was deleted with its prizes, whose claims had come to `amount`.
 * Nothing is paid or taken back.
 * - `credited`: The user's balance of the currency rose by `amount`.
 * - `debited`: The user's balance of the currency fell by `amount`.
 */
export type EventKind =
  | "envelope_created"
  | "grabbed"
  | "envelope_refunded"
  | "stock_set"
  | "stock_deleted"
  | "reserved"
  | "hold_created"
  | "hold_confirmed"
  | "hold_cancelled"
  | "hold_expired"
  | "hold_refunded"
  | "hold_extended"
  | "reward_due"
  | "reward_claimed"
  | "board_deleted"
  | "credited"
  | "debited";

/**
 * One of these words, or one that a later release adds.
 *
 * - `held`: Its units are set aside.
 * - `confirmed`: Its units are sold, and not all of them are refunded.
 * - `cancelled`: `CancelHold` freed its units.
 * - `expired`: Its time ran out, which freed its units.
 * - `refunded`: `RefundHold` took all its sold units back.
 * - `refused`: The units could not be had. A refusal is not stored.
 */
export type HoldState =
  | "held"
  | "confirmed"
  | "cancelled"
  | "expired"
  | "refunded"
  | "refused";

/**
 * One of these words, or one that a later release adds.
 *
 * - `users`: Users, whom `BanUser` and `EraseUser` reach.
 * - `teams`: Guilds, clans or anything else that is not a user, even if it has a user's id.
 */
export type Members =
  | "users"
  | "teams";

/**
 * One of these words, or one that a later release adds.
 *
 * - `best`: Replaces it if it is better.
 * - `set`: Replaces it.
 * - `sum`: Adds to it.
 */
export type Operator =
  | "best"
  | "set"
  | "sum";

/**
 * One of these words, or one that a later release adds.
 *
 * - `desc`: The highest.
 * - `asc`: The lowest.
 */
export type Order =
  | "desc"
  | "asc";

/**
 * One of these words, or one that a later release adds.
 *
 * - `sold_out`: Too few units are available.
 * - `user_limit`: The user would pass the good's limit.
 * - `not_open`: The sale has not opened, or has closed.
 * - `unknown_good`: There is no such good.
 * - `insufficient_funds`: The buyer's balance does not cover the price.
 */
export type RefusalReason =
  | "sold_out"
  | "user_limit"
  | "not_open"
  | "unknown_good"
  | "insufficient_funds";

/**
 * One of these words, or one that a later release adds.
 *
 * - `read`: Look things up.
 * - `write`: Set players, and give exp, scores, shares and units.
 * - `admin`: Create money, stock and boards; delete, ban, and read events.
 */
export type Role =
  | "read"
  | "write"
  | "admin";

/**
 * One of these words, or one that a later release adds.
 *
 * - `random`: Every split whose shares are within the bounds is equally likely.
 * - `equal`: Shares differ by at most 1 cent.
 */
export type Split =
  | "random"
  | "equal";

/**
 * One of these words, or one that a later release adds.
 *
 * - `first`: The first to reach it ranks higher.
 * - `shared`: They share a rank, as in 1, 2, 2, 4.
 */
export type Ties =
  | "first"
  | "shared";

/** Who a caller is, and what it may call. */
export interface Access {
  /** The higher of the roles of its address and its token. */
  role: Role;
  /** The name of its token, if that has one. */
  name: string | null;
  /** The methods that it may call. */
  methods: string[];
  /** Whether the node has any tokens. */
  has_tokens: boolean;
}

/** A write that someone may have to answer for. */
export interface AdminCall {
  /** When it reached Redis. */
  at: string;
  /** The name of the caller's token. Null if it had none. */
  caller: string | null;
  /** The caller's IP address. Null for a caller in the node's own process. */
  address: string | null;
  /** The method. */
  func_name: string;
  /**
   * Its parameters. A value of over 1 KiB is given as its size, such as "(2048 bytes)", and so
   * are the rows of a load.
   */
  params: unknown[];
  /**
   * How it ended. It is 9 while the call runs, and stays so if its node or caller left before
   * the end.
   */
  errorcode: number;
  /** Only for an `EraseUser` that did a part of the work, and had to be called again: `true`. */
  unfinished?: boolean;
}

/** A page of the admin log. */
export interface AdminCallPage {
  /** The calls, newest first. */
  calls: AdminCall[];
  /** The cursor of the next page. Null at the end. */
  next: string | null;
}

/** Something that an operator should know of. */
export interface Alert {
  /** What kind of thing it is. */
  kind: AlertKind;
  /** What has happened, and what to do. */
  message: string;
}

/** A page of those who are banned. */
export interface BanPage {
  /** Their ids. */
  banned: string[];
  /** The cursor of the next page. Null at the end. */
  next: string | null;
}

/** A leaderboard's rules. */
export interface Board {
  /** The board's name. */
  board: string;
  /** Which scores rank first. */
  order: Order;
  /** What a submitted score does to the stored one. */
  operator: Operator;
  /** How often the board starts afresh. Null if it never does. */
  period: Cadence | null;
  /** The time zone in which periods turn: at midnight, or at the local time of `starts_at`. */
  timezone: string;
  /** How many past periods are kept. */
  keep: number;
  /** The first instant at which a score can be made. */
  starts_at: string | null;
  /** The first instant at which no score can be made. */
  ends_at: string | null;
  /** How many days, weeks or months a period lasts, if that was given. */
  every: number | null;
  /** Which subscores rank first among equal scores. Null if it has none. */
  subscore: Order | null;
  /** How equal results rank. */
  ties: Ties;
  /** The members of a league's group. Null if all rank together. */
  group_size: number | null;
  /** How many scores a member may submit in a period. */
  max_submissions: number | null;
  /** The prizes of the periods that are not yet final, by rising rank. */
  rewards: Reward[] | null;
  /** What its maker stored with it. */
  metadata: unknown;
  /** Whether `FinalizeBoard` has made all of it final. */
  final: boolean;
  /** Only on a board that credits its prizes: their currency. */
  currency?: string;
  /** Only on a board of teams: `teams`. */
  members?: Members;
  /** Only on a board that has one: the worst score that wins a prize. */
  reward_threshold?: number;
}

/** The calls that a node has answered since it started. */
export interface CallStats {
  /** When the node started. Counts can be compared only while this is the same. */
  started_at: string;
  /** How long it has run. */
  uptime_ms: number;
  /**
   * The rising upper bounds of the buckets of `calls_by_latency`, whose last bucket has no
   * bound.
   */
  latency_bounds_ms: number[];
  /** The methods that have had calls. */
  methods: MethodStats[];
}

/** Holds on several goods, which are made, confirmed, cancelled and expired together. */
export interface Cart {
  /** The cart's id, which is also the `hold_id` of each item. */
  cart_id: string;
  /** The buyer. */
  user_id: string | null;
  /** What it holds. Empty for a cancel whose cart has not arrived. */
  items: CartItem[];
  /** Where the cart is in its life. It is `confirmed` until all of it is refunded. */
  state: HoldState;
  /** Why it was refused, if it was. */
  reason: RefusalReason | null;
  /** The first good that could not be had, if it was refused. */
  refused_good_id: string | null;
  /** When it expires, if it is still held then. Null if it never held anything. */
  expires_at: string | null;
}

/** Some units of one good. */
export interface CartItem {
  /** The good. */
  good_id: string;
  /** The units. */
  quantity: number;
}

/** A member's prize for one period. */
export interface Claim {
  /** The rank that won it. */
  rank: number;
  /** The prize. */
  amount: number;
  /** When it was first claimed. */
  claimed_at: string;
  /** Whether this call made the claim. Only then is it to be paid. */
  first: boolean;
}

/** A member's place on a board. */
export interface Entry {
  /** The place from 1: on the whole board, or in a league, in the group. */
  rank: number;
  /** Who holds it. */
  member: string;
  /** The score. */
  score: number;
  /**
   * The share of the board or group at or below this rank, in percent to two decimals. The
   * first has 100.
   */
  percentile: number;
  /** What was submitted with the score. On the board `lv`, the player. */
  metadata: unknown;
  /** Only on a board with subscores. */
  subscore?: number;
  /** Only in a league: the member's group, from 1. */
  group?: number;
}

/** A red envelope. Its amount is what was grabbed, plus what remains, plus what was refunded. */
export interface Envelope {
  /** The envelope's id. */
  envelope_id: string;
  /** Who sent it, and gets the refund. */
  sender_id: string | null;
  /** The cents put in. */
  amount: number;
  /** The number of shares. */
  count: number;
  /** The number of shares grabbed. */
  grabbed_count: number;
  /** The cents still to be grabbed. */
  remaining: number;
  /** The cents given back when it closed or expired. */
  refunded: number;
  /** Whether it is open, or how it ended. */
  state: EnvelopeState;
  /** The largest share, the earliest among equals. Null while the envelope is open. */
  luckiest: Luckiest | null;
  /** When it was made. */
  created_at: string;
  /** When it expires, if it is still open then. */
  expires_at: string;
  /** The fewest cents that a share may have, if that was given. */
  min_share: number | null;
  /** The most cents that a share may have, if that was given. */
  max_share: number | null;
  /** What its maker stored with it. */
  metadata: unknown;
  /** Only if `SendEnvelope` made it: the currency that it was paid in, and that it pays. */
  currency?: string;
}

/** A page of envelopes. */
export interface EnvelopePage {
  /** The envelopes, newest first. */
  envelopes: Envelope[];
  /** The cursor of the next page. Null at the end. */
  next: string | null;
}

/** How far the erasure of a user has come. */
export interface Erasure {
  /** Whether it has finished. If not, call again with a fresh request id. */
  done: boolean;
}

/** One movement of money, stock or a prize. */
export interface Event {
  /** Unique to the event, and so a follower's idempotency key. */
  event_id: string;
  /** What happened. */
  kind: EventKind;
  /** The envelope, the good, the board or the currency. */
  target_id: string;
  /** The sender, grabber, buyer or winner, or whose balance it is. */
  user_id: string | null;
  /** The hold, order or cart, if it concerns one. */
  hold_id: string | null;
  /** Cents, units, a prize, or an amount of a currency. */
  amount: number;
  /**
   * Only for an envelope or a prize that pays through wallets: the currency. The next event is
   * the payment.
   */
  currency?: string;
  /** When it happened, by Redis's clock. */
  at: string;
  /** Only for a prize of a board with periods: the period. */
  period?: string;
  /**
   * Only for `credited` and `debited`: the reason that was given, or the kind and the target
   * of the event that is the cause, as in `grabbed:party`.
   */
  reason?: string;
  /** Only for a `Credit`, `Debit` or `RefundHold` under a token that has a name: that name. */
  caller?: string;
}

/** A page of the events that a search found. */
export interface EventPage {
  /** The events, newest first. */
  events: Event[];
  /** The cursor of the next page. Null at the end. */
  next: string | null;
  /**
   * Only while new events do not reach the ledger, so that the latest may be missing: the
   * cause.
   */
  behind_because?: string;
}

/** The next events of the ledger. */
export interface Events {
  /** The events, in commit order. */
  events: Event[];
  /** The cursor that reads on from here. Keep it as it is: its form may change. */
  next: string;
}

/** What some experience did for a player. */
export interface Gain {
  /** The player afterwards. */
  player: Player;
  /** The levels that the player gained. */
  levels_gained: number;
  /** The place in the level ranking, from 1. Null if the player is unranked or banned. */
  rank: number | null;
}

/** One user's share of an envelope. */
export interface Grab {
  /** Who grabbed it. */
  user_id: string;
  /** The share in cents. Null if the Redis recipe recorded the grab, since it keeps no amount. */
  amount: number | null;
  /** When. Null if the Redis recipe recorded the grab. */
  at: string | null;
}

/** Some of an envelope's grabs. */
export interface Grabs {
  /** How many grabs there are in all. */
  total: number;
  /** The grabs asked for, in the order made. */
  entries: Grab[];
}

/** Units set aside while a buyer pays. An order and each item of a cart are holds too. */
export interface Hold {
  /** The good. */
  good_id: string;
  /** The hold's id, such as an order number. */
  hold_id: string;
  /** The buyer. */
  user_id: string | null;
  /** The units. 0 for a cancel whose hold has not arrived. */
  quantity: number;
  /** Where the hold is in its life. */
  state: HoldState;
  /** Why it was refused, if it was. */
  reason: RefusalReason | null;
  /** When it expires, if it is still held then. Null if it never held anything. */
  expires_at: string | null;
  /** The units that have been refunded. */
  refunded: number;
  /** Only if it was paid for from a balance: what each unit cost. */
  price?: number;
  /** Only if it was paid for from a balance: the currency of that. */
  currency?: string;
}

/** Some of a good's held holds. */
export interface Holds {
  /** How many there are in all. */
  total: number;
  /** The holds asked for, by rising deadline. */
  entries: Hold[];
}

/** One row of `LoadPlayers`. */
export interface LoadedPlayer {
  /** The player's id. */
  player_id: string;
  /** The name that others see. */
  player_name: string;
  /** The level, from 1. */
  lv: number;
  /** Only to change it: experience toward the next level. 0 for a new player. */
  exp?: number;
  /** Only to change it: whether the player is online. `true` for a new player. */
  online?: boolean;
}

/** One row of `LoadScores`. */
export interface LoadedScore {
  /** Whose score it is. */
  member: string;
  /** The score. */
  score: number;
  /** Only for a board with subscores. 0 by default. */
  subscore?: number;
  /** Only to replace what is stored with the score. */
  metadata?: unknown;
  /**
   * Only for a league: the group, from 1. By default it is the member's own, or the one that
   * is filling.
   */
  group?: number;
}

/** The largest share, the earliest among equals. Null while the envelope is open. */
export interface Luckiest {
  /** Who grabbed it. */
  user_id: string;
  /** The share in cents. */
  amount: number;
}

/** A method, as `ListMethods` describes it. */
export interface MethodInfo {
  /** The `func_name` that calls it. */
  name: string;
  /** What it does. */
  doc: string;
  /** The role that it needs. Null if anyone may call it. */
  role: Role | null;
  /** Its parameters, in order. */
  params: ParamInfo[];
  /** The JSON Schema of its return value. */
  returns: unknown;
  /** Whether it changes nothing, so that it needs no request id. */
  read_only: boolean;
  /** The group of methods that it is in, such as `boards`. */
  subject: string;
  /** Whether `Atomic` takes it. */
  atomic: boolean;
}

/** The calls of one method. */
export interface MethodStats {
  /** The method. Null for requests that named none. */
  func_name: string | null;
  /** How many ended with each errorcode, from 0. */
  calls_by_errorcode: number[];
  /** How many are in each bucket, by the time from reading the request to having its reply. */
  calls_by_latency: number[];
}

/** Some entries of a board, as one snapshot. */
export interface Page {
  /**
   * How many members the board ranks. In a league, how many the group has, except for
   * `GetRanks`.
   */
  total: number;
  /** The period that was read. Null on a board with none. */
  period: string | null;
  /** The entries, in rank order. */
  entries: Entry[];
  /** Only in a league: how many groups the period has. */
  groups?: number;
}

/** A parameter of a method. */
export interface ParamInfo {
  /** Its name. */
  name: string;
  /** Whether it may be left out. */
  optional: boolean;
  /** Its JSON Schema. */
  schema: unknown;
}

/** One period of a board. */
export interface Period {
  /**
   * Its name: `2026-03-01`, `2026-W09` or `2026-03`. On a board with `starts_at`, its first
   * local date.
   */
  period: string;
  /** Its first instant. */
  starts_at: string;
  /** The first instant after it. */
  ends_at: string;
  /** Whether it can no longer change. */
  final: boolean;
}

/** The player afterwards. */
export interface Player {
  /** The player's id. */
  player_id: string;
  /** The name that others see. */
  player_name: string;
  /** Experience toward the next level, which takes 100 unless there is a level curve. */
  exp: number;
  /** The level, from 1. */
  lv: number;
  /** Whether the player is online. */
  online: boolean;
}

/**
 * A prize for each of a range of ranks: from just after the previous reward's `to_rank`,
 * through this one's.
 */
export interface Reward {
  /** The last rank that gets it. */
  to_rank: number;
  /** What each of those members gets. */
  amount: number;
}

/** A page of a period's winners. */
export interface RewardPage {
  /** The winners, best first. */
  rewards: Winner[];
  /** The cursor of the next page. Null at the end. */
  next: string | null;
}

/** A member's place in the current period of one board. */
export interface Standing {
  /** The board's name. */
  board: string;
  /** The period. Null on a board with none. */
  period: string | null;
  /** The member's entry. */
  entry: Entry;
}

/** How a node is doing. */
export interface Status {
  /** The release of ranknode. */
  version: string;
  /** Its Redis. */
  store: StoreStatus;
  /** The calls on this node that wait for their turn at Redis. */
  queue_depth: number;
  /** The events that have not reached the ledger. Null with no ledger, or while Redis is away. */
  ledger_backlog: number | null;
  /** What an operator should know of. Empty if all is well. */
  alerts: Alert[];
  /**
   * Whether the ledger's database answered when it was last used. Null if this node has no
   * ledger.
   */
  ledger_reachable: boolean | null;
}

/** The stock of a good. Its total is what is sold, plus what is held, plus what is available. */
export interface Stock {
  /** The good's id. */
  good_id: string;
  /** The units put on sale. */
  total: number;
  /**
   * The units sold, less those refunded. Despite its name, it does not count holds that were
   * freed.
   */
  released: number;
  /** The units in holds that are not yet confirmed. */
  held: number;
  /** The units that can still be had. */
  available: number;
  /** The most that one user may buy and hold. */
  per_user_limit: number | null;
  /** When the sale opens. */
  opens_at: string | null;
  /** When the sale closes. */
  closes_at: string | null;
  /** Only for a good with a price: what each unit costs. */
  price?: number;
  /** Only for a good with a price: the currency of that. */
  currency?: string;
  /** Only if the per-user limit starts afresh: how often it does. */
  limit_period?: Cadence;
  /** Only with `limit_period`: the time zone at whose midnight that happens. */
  timezone?: string;
}

/** A page of goods. */
export interface StockPage {
  /** The goods, by id. */
  stocks: Stock[];
  /** The cursor of the next page. Null at the end. */
  next: string | null;
}

/** Its Redis. */
export interface StoreStatus {
  /** Where it is, without credentials. */
  url: string;
  /** The prefix of its keys. */
  namespace: string | null;
  /** The number of partitions. */
  partitions: number;
  /** The number of partitions that answered just now. */
  reachable_partitions: number;
  /** The format of the stored data. */
  format: number;
}

/** A winner of a final period. */
export interface Winner {
  /** Who it is. */
  member: string;
  /** The rank that won. In a league it is within the group. */
  rank: number;
  /** The prize. */
  amount: number;
  /** When it was claimed, or credited by a board with a currency. Null until then. */
  claimed_at: string | null;
}

/** The options of `Credit` and `Debit`. */
export interface BalanceOptions {
  /**
   * Why the balance changes, in up to 128 bytes. The event has it. The method's name by
   * default.
   */
  reason?: Name;
}

/**
 * The options of `UpdateBoard`. What is left out stays as it is, and `null` removes an
 * option.
 */
export interface BoardChanges {
  /** A score made at this time or later is refused. */
  ends_at?: Date | string | null;
  /** How many past periods are kept. Those beyond it are dropped at once. */
  keep?: number;
  /**
   * How many scores a member may submit in a period. They are counted only while there is a
   * limit.
   */
  max_submissions?: number | null;
  /** The prizes of the periods that are not yet final. */
  rewards?: readonly Reward[] | null;
  /** In those periods, a score that is worse than this wins no prize. */
  reward_threshold?: number | null;
  /** What its members are. A change hides or shows those whom `BanUser` bans. */
  members?: Members;
  /** Any JSON, up to 2 KiB. */
  metadata?: unknown;
}

/** The options of `CreateBoard`. */
export interface BoardOptions {
  /** Which scores rank first. `desc` by default. */
  order?: Order;
  /** What a submitted score does to the stored one. `best` by default. */
  operator?: Operator;
  /** How often the board starts afresh. Never by default. */
  period?: Cadence;
  /**
   * An IANA time zone, such as `Asia/Shanghai`. `UTC` by default, but a board with periods
   * needs it if `starts_at` has an offset.
   */
  timezone?: string;
  /** How many past periods are kept. 12 by default. */
  keep?: number;
  /**
   * A score made before this is refused. It also sets the local time and the day at which
   * periods turn.
   */
  starts_at?: Date | string;
  /** A score made at this time or later is refused. */
  ends_at?: Date | string;
  /**
   * How many days, weeks or months a period lasts, up to 1,000. It needs `period` and
   * `starts_at`.
   */
  every?: number;
  /** Gives each score a subscore, and says which rank first among equal scores. */
  subscore?: Order;
  /** How equal results rank. `first` by default. */
  ties?: Ties;
  /** Makes it a league: in each period, members fill groups of this size, and rank within them. */
  group_size?: number;
  /** How many scores a member may submit in a period. */
  max_submissions?: number;
  /** Up to 100 prizes, by rising rank. */
  rewards?: readonly Reward[];
  /** A score that is worse than this wins no prize, whatever its rank. */
  reward_threshold?: number;
  /** Has the prizes credited in this currency when their period is final, with no claim. */
  currency?: Name;
  /**
   * What its members are. `users` by default. `BanUser` and `EraseUser` leave a board of
   * `teams` alone.
   */
  members?: Members;
  /** Any JSON but `null`, up to 2 KiB. */
  metadata?: unknown;
}

/** The options of `CreateEnvelope`. */
export interface EnvelopeOptions {
  /** Who sends it, and gets the refund. */
  sender_id?: Name;
  /** How long it stays open. 24 hours by default. */
  ttl_seconds?: number;
  /** How the amount is cut. `random` by default. */
  split?: Split;
  /** The fewest cents that a share may have. 1 by default. */
  min_share?: number;
  /** The most cents that a share may have. */
  max_share?: number;
  /** Any JSON of up to 2 KiB, such as a greeting. */
  metadata?: unknown;
}

/** The options of `Hold` and `HoldCart`. */
export interface HoldOptions {
  /** The buyer. A good with a price or a per-user limit needs one. */
  user_id?: Name;
  /** How long the units are held. 15 minutes by default. */
  ttl_seconds?: number;
}

/** The options of `ListAdminCalls`. */
export interface ListAdminCallsOptions {
  /** The `next` of the page before. */
  cursor?: string;
  /** The most rows. 100 by default. */
  count?: number;
  /** At this time or later. */
  since?: Date | string;
  /** Before this time. */
  until?: Date | string;
}

/** The options of `ListBannedMembers` and `ListBannedUsers`. */
export interface ListBansOptions {
  /** The `next` of the page before. */
  cursor?: string;
  /** About how many rows. 100 by default. */
  count?: number;
}

/** The options of `ListEnvelopes`. */
export interface ListEnvelopesOptions {
  /** Only those of this sender. */
  sender_id?: Name;
  /** Only those in this state. */
  state?: EnvelopeState;
  /** The `next` of the page before. */
  cursor?: string;
  /** The most rows. 100 by default. */
  count?: number;
}

/** The options of `ListEvents`. An event must match all that are given. */
export interface ListEventsOptions {
  /** The sender, grabber, buyer or winner, or whose balance it is. */
  user_id?: Name;
  /** The envelope, the good, the board or the currency. */
  target_id?: Name;
  /** The hold, order or cart. */
  hold_id?: Name;
  /** What happened. */
  kind?: EventKind;
  /** At this time or later. */
  since?: Date | string;
  /** Before this time. */
  until?: Date | string;
  /** The `next` of the page before. */
  cursor?: string;
  /** The most rows. 100 by default. */
  count?: number;
}

/** The options of `ListRewards`. */
export interface ListRewardsOptions {
  /** The period's name, on a board that has periods. */
  period?: string;
  /** The `next` of the page before. */
  cursor?: string;
  /** The most rows. 100 by default. */
  count?: number;
  /** Only this member, who is not listed if they have won nothing. */
  member?: Name;
}

/** The options of `ListStock`. */
export interface ListStockOptions {
  /** What the ids must start with. */
  prefix?: string;
  /** The `next` of the page before. */
  cursor?: string;
  /** The most rows. 100 by default. */
  count?: number;
}

/** The options of the methods that work on one period of a board. */
export interface PeriodOptions {
  /** The period's name. The current one by default. */
  period?: string;
}

/** The options of `SetPlayer`. What is left out stays as it is. */
export interface PlayerOptions {
  /** The level. 1 for a new player. */
  lv?: number;
  /**
   * Experience, 0 for a new player. If it is enough for more levels, they come at the next
   * `AddPlayerExp`.
   */
  exp?: number;
  /** Whether the player is online. `true` for a new player. */
  online?: boolean;
}

/** The options of `GetRange`. */
export interface RangeOptions {
  /** The period's name. The current one by default. */
  period?: string;
  /** The group, from 1, which a league needs. */
  group?: number;
}

/** The options of `ReadEvents`. */
export interface ReadEventsOptions {
  /** How long to wait for an event at the feed's end, up to 5,000 ms. Not at all by default. */
  wait_ms?: number;
}

/** The options of `RefundHold`. */
export interface RefundOptions {
  /** The units to refund. All that are left by default. */
  quantity?: number;
  /**
   * Whether the units go back on sale, as they do by default. If not, the good's total falls
   * by as many.
   */
  restock?: boolean;
  /**
   * Refunds only if exactly this many units have been refunded so far. So two people who act
   * on one complaint refund it once.
   */
  if_refunded?: number;
}

/** The options of `Reserve`. */
export interface ReserveOptions {
  /** The buyer. A good with a price or a per-user limit needs one. */
  user_id?: Name;
  /** Stores the sale as a confirmed hold with this id, which can be looked up and refunded. */
  order_id?: Name;
}

/** The options of `SubmitScore`. */
export interface ScoreOptions {
  /**
   * Any JSON but `null`, up to 2 KiB. It replaces the stored one, unless `best` discards the
   * score.
   */
  metadata?: unknown;
  /** When the score was made, which puts a late one in its own period. Now by default. */
  at?: Date | string;
  /** Orders equal scores, on a board that has subscores. 0 by default. */
  subscore?: number;
}

/** The options of `SendEnvelope`. */
export interface SendEnvelopeOptions {
  /** How long it stays open. 24 hours by default. */
  ttl_seconds?: number;
  /** How the amount is cut. `random` by default. */
  split?: Split;
  /** The fewest cents that a share may have. 1 by default. */
  min_share?: number;
  /** The most cents that a share may have. */
  max_share?: number;
  /** Any JSON of up to 2 KiB, such as a greeting. */
  metadata?: unknown;
}

/** The options of `SetScore`. */
export interface SetScoreOptions {
  /** The period's name. The current one by default. */
  period?: string;
  /** The subscore, on a board that has them. The stored one by default. */
  subscore?: number;
  /** Any JSON but `null`, up to 2 KiB. The stored one by default. */
  metadata?: unknown;
}

/** The options of `GetStandings`. */
export interface StandingsOptions {
  /** The boards to look in. All by default. */
  boards?: readonly Name[];
}

/** The options of `SetStock`. One that is left out stays as it is, and `null` removes it. */
export interface StockOptions {
  /** The most that one user may buy and hold. */
  per_user_limit?: number | null;
  /** When the sale opens. */
  opens_at?: Date | string | null;
  /** When the sale closes. */
  closes_at?: Date | string | null;
  /**
   * What each unit costs its buyer's balance. It needs `currency`, and removing either removes
   * both.
   */
  price?: number | null;
  /** The currency of the price. */
  currency?: Name | null;
  /**
   * Makes `per_user_limit` hold for each day, week or month. It needs that limit, and is
   * removed with it.
   */
  limit_period?: Cadence | null;
  /** The IANA time zone of `limit_period`, such as `Asia/Shanghai`. `UTC` by default. */
  timezone?: string | null;
}
