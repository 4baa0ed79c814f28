-- Stores what history.rs makes of a board's row and events. `Subject::HEALER` describes the functions.
--
-- The board itself is not in the ledger. If Redis lacks it, its prizes wait for it to be made again.

local Standings = require("boards.standings")
local batch = require("store.batch")
local boards = require("boards.boards")
local calendar = require("boards.calendar")
local call = require("store.call")
local keys = require("store.keys")
local lists = require("prizes.winner_lists")
local payouts = require("prizes.payouts")
local retention = require("boards.retention")
local rewards = require("prizes.rewards")
local util = require("store.util")

local heal = {}

local function write_totals(name, totals)
  if tonumber(totals.paid or 0) > 0 then
    payouts.write_totals(name, totals)
  else
    call("HDEL", keys.payouts .. name, "paid", "ledger", "revision")
  end
end

-- totals: the `PayoutTotals` of history.rs.
function heal.restore(totals, ledger)
  local key = keys.payouts .. totals.board
  if totals.paid_before_ledger ~= 0 and call("EXISTS", key) == 0 then
    call("HSET", key, "earlier", util.digits(totals.paid_before_ledger))
  end
  totals.ledger = ledger
  write_totals(totals.board, totals)
end

-- Deletes a board but for its totals, which are already those of the board that came after it.
local function delete_predecessor(name)
  local totals = payouts.read_totals(name)
  retention.delete_board(name)
  write_totals(name, totals)
end

-- Whether Redis has a board that was deleted before the period's was made. One that had no winner made no
-- event then. One that had, and has no such event, was lost and made again, and its prizes still count.
local function has_predecessor(name, period)
  local board = boards.find(name)
  return board
    and board.created_at < period.created_at
    and not table.concat(call("HKEYS", keys.payouts .. name)):find("%d")
end

-- A period that becomes final here does so with an older ranking, from which no winner may be taken.
local function make_final(name, number)
  local board = boards.find(name) or { board = name }
  if calendar.state_of(board, number) ~= "final" then
    lists.save(name, number, 0, "lost")
  end
  calendar.set_state(name, number, "final")
  Standings.of(board, number).is_open = nil
end

local function end_board(name, ends_at)
  local board = boards.find(name)
  if board and not board.final then
    for number in pairs(calendar.stored(name)) do
      make_final(name, number)
    end
    boards.save(name, { final = 1, ends_at = ends_at })
  end
end

local function advance_list(name, number, period)
  local list = lists.find(name, number) or {}
  local is_same = list.begun_at == period.begun_at
  if period.is_whole or is_same and list.next == "whole" then
    lists.save(name, number, period.begun_at, "whole")
  elseif is_same and list.next ~= "lost" then
    lists.save(name, number, period.begun_at, math.max(list.next, period.next_place))
  else
    lists.save(name, number, period.begun_at, "lost")
  end
end

local function store_prize(name, number, member, prize)
  local suffix = calendar.key_suffix(name, number)
  local claims_key, winners_key, place = keys.claims .. suffix, keys.winners .. suffix, prize.place
  if place then
    -- A user who was erased again has another pseudonym in Redis than in the ledger.
    member = call("ZRANGEBYSCORE", winners_key, util.digits(place), util.digits(place))[1] or member
    call("ZADD", winners_key, util.digits(place), member)
  end
  local stored = call("HGET", claims_key, member)
  if not (stored and payouts.parse_prize(stored, claims_key).claimed_at) then
    call("HSET", claims_key, member, payouts.format_prize(prize))
    payouts.add_to_part(name, number, prize.claimed_at and prize.amount or 0)
  end
end

local function replay_period(name, number, period)
  if has_predecessor(name, period) then
    delete_predecessor(name)
  end
  make_final(name, number)
  if period.ends_at then
    end_board(name, period.ends_at)
  end
  if period.begun_at then
    advance_list(name, number, period)
  end
  for member, prize in pairs(period.prizes) do
    store_prize(name, number, member, prize)
  end
  local board = boards.find(name)
  lists.note_members(name, not board and period.is_team)
  if period.rewards and period.rewards ~= rewards.of(board or {}) then
    call("SET", keys.rewards .. calendar.key_suffix(name, number), period.rewards)
  end
  -- The rules in Redis may be older than the events, so they can only lengthen the period's stay.
  if batch.now() >= (period.gone_at or math.huge) and not (board and calendar.is_kept(board, number)) then
    Standings.of(board or { board = name }, number):delete()
  end
end

-- parts: the `Parts` of history.rs.
function heal.replay(name, parts)
  local board = boards.find(name)
  if parts.deleted_at and not (board and board.created_at >= parts.deleted_at) then
    delete_predecessor(name)
  end
  for number, period in pairs(parts.periods) do
    replay_period(name, number, period)
  end
end

local function forget_prize(name, number, member, prize)
  local suffix = calendar.key_suffix(name, number)
  local key = keys.claims .. suffix
  if prize.claimed_at and call("HGET", key, member) == payouts.format_prize(prize) then
    payouts.add_to_part(name, number, -prize.amount)
    call("HINCRBY", keys.payouts .. name, "paid", util.digits(-prize.amount))
    write_totals(name, payouts.read_totals(name))
    call("HSET", key, member, payouts.format_prize({ rank = prize.rank, amount = prize.amount }))
  end
  if prize.is_new then
    call("ZREM", keys.winners .. suffix, member)
    if (call("HGET", key, member) or ""):find(":$") then
      call("HDEL", key, member)
    end
  end
end

function heal.forget(name, parts)
  for number, period in pairs(parts.periods) do
    local list = lists.find(name, number)
    if list and list.begun_at == period.begun_at then
      lists.save(name, number, list.begun_at, math.min(tonumber(list.next) or math.huge, period.first_place))
    end
    for member, prize in pairs(period.prizes) do
      forget_prize(name, number, member, prize)
    end
  end
  -- The replay adds up again what was paid for the periods that have been dropped.
  local states = calendar.stored(name)
  for _, field in ipairs(call("HKEYS", keys.payouts .. name)) do
    if tonumber(field) and not states[tonumber(field)] then
      call("HSET", keys.payouts .. name, field, "0")
    end
  end
end

return heal
