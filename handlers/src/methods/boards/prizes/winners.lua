-- Records who has won a final period, a few hundred winners at a time. Claims are paid from that list, and
-- never from the ranking, since the ledger has the list and could not bring a ranking back.
--
-- A winner has a prize in the period's hash of claims, and is in a sorted set by their place: their index in
-- the ranking. A board with a currency credits each prize as it records it, and the prize then counts as
-- claimed.

local Standings = require("boards.standings")
local admission = require("store.admission")
local balances = require("wallets.balances")
local batch = require("store.batch")
local calendar = require("boards.calendar")
local call = require("store.call")
local currencies = require("wallets.currencies")
local dates = require("boards.dates")
local events = require("prizes.events")
local keys = require("store.keys")
local lists = require("prizes.winner_lists")
local payouts = require("prizes.payouts")
local per_run = require("store.per_run")
local period_names = require("boards.period_names")
local refuse = require("store.refuse")
local retention = require("boards.retention")
local rewards = require("prizes.rewards")
local util = require("store.util")
local validate = require("store.validate")
local views = require("boards.views")

local LONGEST_DAYS = { daily = 1, weekly = 7, monthly = 31 }

-- A run records so few winners, and passes over so few groups that have none, that it holds up no caller.
local allowance = per_run.value(function()
  return { left = 250, groups_left = 250 }
end)

local winners = {}

local function rewards_of(standings)
  local key = keys.rewards .. standings.suffix
  local own = call("GET", key)
  return own and rewards.validate(own, key, "it") or rewards.of(standings.board)
end

-- The `Standings` of the period that a caller chose, which must be final.
function winners.final_period(board, period)
  if board.period and not period then
    refuse("ParameterNotMatch", "period: this board has periods, so give {period}")
  end
  local number = period_names.choose(board, period)
  local state = calendar.state_of(board, number)
  if state ~= "final" then
    if not state then
      retention.require_undropped(board, number)
    end
    local cure = board.period and "that period is not final: FinalizePeriod"
      or "the board is not final: FinalizeBoard"
    refuse("Conflict", "%s comes first", cure)
  end
  return Standings.of(board, number)
end

-- A time by which the period is no longer kept, or nil if the board may end before that.
local function gone_at(board, number)
  if board.period then
    local periods_left = number + board.keep + 1 - calendar.current(board)
    local days = periods_left * (board.every or 1) * LONGEST_DAYS[board.period] + 1
    local time = batch.now() + days * dates.DAY_MS
    return time < (board.ends_at or math.huge) and time or nil
  end
end

-- The details of an event of a prize, as history.rs reads them.
function winners.details_of(standings, rank, place)
  local board, number = standings.board, standings.number
  return {
    period = board.period and period_names.text_of(board, number),
    number = number,
    rank = rank,
    place = place,
    created_at = board.created_at,
    ends_at = board.final and board.ends_at,
    gone_at = gone_at(board, number),
    is_team = board.members == "teams" or nil,
  }
end

-- Whether the period has winners and no list. If so, it refuses the present call unless a list can be begun.
function winners.needs_list(standings)
  local name = standings.board.board
  if rewards_of(standings) == "" or standings:size() == 0 or lists.find(name, standings.number) then
    return false
  end
  admission.enforce("money")
  lists.validate_keys(name)
  return true
end

function winners.begin_list(standings)
  lists.save(standings.board.board, standings.number, batch.now(), 0)
end

-- Up to `count` winners from where the list goes on, each as {member, rank, amount, place}. If the allowance
-- ends the search early, the second value is the place that it has reached.
local function find_winners(standings, due, list, count)
  local found, total, last_rank = {}, standings:size(), tonumber(due:match("(%d+):%d+ $")) or 0
  local place = list.next
  while place < total and #found < count do
    if place > list.next and allowance().groups_left <= 0 then
      return found, place
    end
    local page = views.page(standings, 0, total, place, math.min(count - #found, last_rank + 1))
    for position, member in ipairs(page.members) do
      local rank, score, _, _, group =
        page.ranks and page.ranks[position] or place + 1, standings:parse(page.standings[position])
      local amount = rewards.amount_for(due, rank, score, standings.board.order)
      if not amount then
        -- Nobody else in this group wins.
        local first, size = views.bounds(standings, group)
        place = math.max(first + size, place + 1)
        allowance().groups_left = allowance().groups_left - (rank == 1 and 1 or 0)
        break
      end
      found[#found + 1] = { member = member, rank = rank, amount = amount, place = place }
      place = place + 1
      if place < (list.searched_to or 0) then
        place = list.searched_to
        break
      end
    end
  end
  return found
end

-- Refuses the present call unless the board can credit all these winners. Nothing may refuse it afterwards.
local function prepare_credits(currency, found, payout)
  local sum = 0
  for _, winner in ipairs(found) do
    sum = sum + winner.amount
  end
  payouts.require_room(payout, sum)
  currencies.open(currency)
  for _, winner in ipairs(found) do
    balances.require_repayable(currency, winner.member)
  end
end

local function record_some(standings, list)
  local name, number, due = standings.board.board, standings.number, rewards_of(standings)
  local claims_key, winners_key = keys.claims .. standings.suffix, keys.winners .. standings.suffix
  -- The last winner's event must say that it is the last. So unless the search has reached the end, the last
  -- winner that it has found is left for the next step.
  local found, searched_to = find_winners(standings, due, list, allowance().left + 1)
  local following = (searched_to or found[allowance().left + 1]) and table.remove(found)
  local payout = payouts.find(name)
  validate.key_type("HLEN", claims_key)
  validate.key_type("ZCARD", winners_key)
  lists.validate_keys(name)
  winners.details_of(standings)
  local currency = standings.board.currency
  if currency then
    prepare_credits(currency, found, payout)
  end

  payouts.add_to_part(name, number, 0)
  for position, winner in ipairs(found) do
    winner.claimed_at = currency and batch.now()
    local is_new = call("HSETNX", claims_key, winner.member, payouts.format_prize(winner)) == 1
    call("ZADD", winners_key, util.digits(winner.place), winner.member)
    local details = winners.details_of(standings, winner.rank, winner.place)
    details.begun_at, details.rewards = list.begun_at, position == 1 and due or nil
    details.is_last = not following and position == #found or nil
    details.currency = is_new and currency or nil
    payouts.moved(payout, events.REWARD_DUE, winner.member, nil, winner.amount, details)
    if details.currency then
      payouts.add_to_part(name, number, winner.amount)
      payout.paid = payout.paid + winner.amount
      balances.credit(currency, winner.member, winner.amount)
    end
  end
  allowance().left, list.next =
    allowance().left - #found, following and following.place or searched_to or "whole"
  lists.save(name, number, list.begun_at, list.next, following and searched_to)
end

-- Records more of a list that goes on, if money may move. Returns whether it still goes on.
function winners.continue_list(standings)
  local list = lists.find(standings.board.board, standings.number) or {}
  local has_allowance = allowance().left > 0 and allowance().groups_left > 0
  if type(list.next) == "number" and has_allowance and admission.can_move_money() then
    record_some(standings, list)
  end
  return type(list.next) == "number"
end

-- Refuses the present call unless every winner of the period is recorded. A period that an earlier release
-- made final gets its list here.
function winners.require_whole_list(standings)
  if winners.needs_list(standings) then
    winners.begin_list(standings)
  end
  if winners.continue_list(standings) then
    admission.enforce("money")
    refuse("Unavailable", "the winners of that period are still being recorded: try again")
  elseif (lists.find(standings.board.board, standings.number) or {}).next == "lost" then
    local message = "Redis lost the final ranking before the ledger had all of its winners, so the rest "
      .. "are not known: ListEvents with the kind reward_due has those that are"
    refuse("Conflict", message)
  end
end

return winners
