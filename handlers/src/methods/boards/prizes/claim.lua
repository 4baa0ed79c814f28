-- Pays a member's prize for a final period, once. Returns the `Claim`, or nil if none is due.
--
-- period: {cadence, number}, or nil on a board without periods. period_name: the same, as callers see it.

local Standings = require("boards.standings")
local batch = require("store.batch")
local boards = require("boards.boards")
local calendar = require("boards.calendar")
local call = require("store.call")
local keys = require("keys")
local limits = require("limits")
local payouts = require("prizes.payouts")
local refuse = require("store.refuse")
local rewards = require("prizes.rewards")

local LONGEST_DAYS = { daily = 1, weekly = 7, monthly = 31 }

local function final_period(board, period)
  if board.period and not period then
    refuse("ParameterNotMatch", "period: this board has periods, so give {period}")
  end
  local number = calendar.choose(board, period)
  local state = calendar.state_of(board, number)
  if state ~= "final" then
    if not state then
      require("boards.retention").require_undropped(board, number)
    end
    local cure = board.period and "that period is not final: FinalizePeriod"
      or "the board is not final: FinalizeBoard"
    refuse("Conflict", "%s comes first", cure)
  end
  return Standings.of(board, number)
end

local function rewards_of(standings)
  local key = keys.rewards .. standings.suffix
  local own = call("GET", key)
  return own and rewards.validate(own, key, "it") or standings.board.rewards or ""
end

-- A time by which the period is no longer kept, or nil if the board may end before that.
local function gone_at(board, number)
  if board.period then
    local periods_left = number + board.keep + 1 - calendar.current(board)
    local days = periods_left * (board.every or 1) * LONGEST_DAYS[board.period] + 1
    local time = batch.now() + days * require("boards.dates").DAY_MS
    return time < (board.ends_at or math.huge) and time or nil
  end
end

return function(name, member, period, period_name)
  boards.refuse_if_levels(name)
  local board = boards.existing(name)
  local standings = final_period(board, period)
  if require("erasure.pseudonyms").is_pseudonym(member) then
    refuse("Conflict", "this member is the pseudonym of an erased user, and cannot claim")
  end
  local key, number = keys.claims .. standings.suffix, standings.number
  local claimed = call("HGET", key, member)
  if claimed then
    return payouts.parse_claim(claimed, key)
  end
  local page, due = require("boards.views").page_of(standings, member), rewards_of(standings)
  local rank = page and (page.ranks and page.ranks[1] or page.first + 1)
  local amount = rank and rewards.amount_for(due, rank)
  if not amount then
    return nil
  end
  local payout = payouts.find(name)
  if payout.paid + amount > limits.EXACT_INTEGER then
    refuse(
      "LimitExceeded",
      "the prizes of this board would pass the limit of %d in all",
      limits.EXACT_INTEGER
    )
  end
  local details = { period = period_name, number = number, rank = rank, gone_at = gone_at(board, number) }
  if payouts.part_of(name, number) == 0 then
    -- A Redis that lacks a period's first claim may also lack what made the period final.
    details.rewards = due
  end
  details.created_at, details.ends_at = board.created_at, board.final and board.ends_at

  local claim = { rank = rank, amount = amount, claimed_at = batch.now(), first = true }
  payouts.add_to_part(name, number, amount)
  call("HSET", key, member, payouts.format_claim(claim))
  payout.paid = payout.paid + amount
  payouts.moved(payout, require("prizes.events").REWARD_CLAIMED, member, nil, amount, details)
  return claim
end
