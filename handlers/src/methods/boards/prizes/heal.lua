-- Brings a board's prizes back from the ledger: the total from its row, and the claims from events.
--
-- The board itself is not in the ledger. If Redis lacks it, its claims wait for it to be made again.

local Standings = require("boards.standings")
local batch = require("store.batch")
local boards = require("boards.boards")
local calendar = require("boards.calendar")
local call = require("store.call")
local keys = require("keys")
local payouts = require("prizes.payouts")
local util = require("store.util")

local heal = {}

-- state: the `PayoutState` of heal.rs.
function heal.restore(state, ledger)
  local key = keys.payouts .. state.board
  if state.paid_before_ledger > 0 and call("EXISTS", key) == 0 then
    call("HSET", key, "earlier", util.digits(state.paid_before_ledger))
  end
  if state.paid > 0 then
    payouts.write_totals(state.board, { paid = state.paid, ledger = ledger, revision = state.revision })
  else
    call("HDEL", key, "paid", "ledger", "revision")
  end
end

-- Deletes a board but for its totals, which are already those of the board that came after it.
local function delete_predecessor(name)
  local totals = payouts.read_totals(name)
  require("boards.retention").delete_board(name)
  if totals.paid then
    payouts.write_totals(name, totals)
  end
end

local function replay_deletion(name, event, has_forks)
  local board = boards.find(name)
  -- The other side of a fork may have made a new board of this name.
  if not (has_forks and board and board.created_at > event.at) then
    delete_predecessor(name)
  end
end

-- Whether Redis has a board that was deleted before the claim's was made. One that had paid nothing made no
-- event then. One that had paid, and has no such event, was lost and made again, and its claims still count.
local function has_predecessor(name, details)
  local board = boards.find(name)
  if not board or board.created_at >= details.created_at then
    return false
  end
  for _, field in ipairs(call("HKEYS", keys.payouts .. name)) do
    if tonumber(field) then
      return false
    end
  end
  return true
end

local function make_final(name, details)
  local board = boards.find(name)
  calendar.set_state(name, details.number, "final")
  if board then
    Standings.of(board, details.number).is_open = nil
  end
  if board and details.ends_at and not board.final then
    calendar.make_all_final(name)
    boards.save(name, { final = 1, ends_at = details.ends_at })
  end
end

local function is_past_retention(name, details)
  local board = boards.find(name)
  -- The rules in Redis may be older than the claim, so they can only lengthen its stay.
  return batch.now() >= (details.gone_at or math.huge)
    and not (board and calendar.is_kept(board, details.number))
end

local function replay_claim(name, event)
  local details = event.details
  if has_predecessor(name, details) then
    delete_predecessor(name)
  end
  local suffix = calendar.key_suffix(name, details.number)
  local key, claim =
    keys.claims .. suffix, { rank = details.rank, amount = event.amount, claimed_at = event.at }
  local stored = call("HGET", key, event.user_id)
  if stored == payouts.format_claim(claim) then
    return
  end
  payouts.add_to_part(name, details.number, event.amount)
  if is_past_retention(name, details) then
    return Standings.of(boards.find(name) or { board = name }, details.number):delete()
  elseif stored then
    -- The member claimed on each side of a fork, and keeps both.
    claim = payouts.parse_claim(stored, key)
    claim.amount = claim.amount + event.amount
  end
  call("HSET", key, event.user_id, payouts.format_claim(claim))
  make_final(name, details)
  if details.rewards and details.rewards ~= (boards.find(name) or {}).rewards then
    call("SET", keys.rewards .. suffix, details.rewards)
  end
end

function heal.replay(target, has_forks)
  for _, event in ipairs(target.events) do
    if event.kind == require("prizes.events").BOARD_DELETED then
      replay_deletion(target.id, event, has_forks)
    else
      replay_claim(target.id, event)
    end
  end
end

return heal
