-- Stores what history.rs makes of a good's row and events. `Subject::HEALER` describes the functions.

local call = require("store.call")
local cart_hash = require("carts.cart_hash")
local deletions = require("stock.deletions")
local good_hash = require("stock.good_hash")
local goods = require("stock.goods")
local heal_cart = require("carts.heal")
local hold_hash = require("stock.hold_hash")
local holds = require("stock.holds")
local keys = require("store.keys")
local store_zone = require("boards.store_zone")
local tallies = require("stock.tallies")
local util = require("store.util")

-- An undo is over long before this.
local RECOUNTING_SECONDS = "86400"

local heal = {}

-- The number of the good's tally, where the first is 0. False if there is no such good.
local function tally_of(good_id)
  local total, tally = unpack(call("HMGET", keys.good .. good_id, "total", "tally"))
  return total and (tonumber(tally) or 0)
end

-- totals: the `Restored` of history.rs.
function heal.restore(totals, ledger)
  local row = totals.row
  if row.deleted_at then
    return deletions.apply(row.good_id, row.tally, row.deleted_at)
  elseif (tally_of(row.good_id) or 0) ~= (row.tally or 0) then
    tallies.drop_counts(row.good_id)
  end
  row.ledger = ledger
  good_hash.overwrite(row.good_id, row)
  goods.enter_in_list(row.good_id)
  deletions.forget(row.good_id)
  if row.limit_period then
    store_zone(row.timezone, totals.offsets)
    tallies.start_checks(row.good_id)
  end
end

-- An undo usually subtracts the refused purchases from the counts. But a refused entry may have dropped the
-- counts, by beginning a new tally. From then on, the undo counts all of the ledger's purchases again.
local function is_recounted(good_id)
  return call("EXISTS", keys.recounting .. good_id) == 1
end

local function replay_counts(good_id, parts)
  if parts.is_deleted then
    tallies.drop_counts(good_id)
  end
  for user_id, units in pairs(parts.buyers[tally_of(good_id)] or {}) do
    if units ~= 0 then
      tallies.change_count(good_id, user_id, units)
    end
  end
end

local function delete_hold(good_id, hold_id)
  hold_hash.delete(good_id, hold_id)
  call("ZREM", keys.open_holds .. good_id, hold_id)
end

local function store_hold(good_id, hold_id, hold)
  local stored = not hold.created_at and hold_hash.load(good_id, hold_id) or {}
  hold.good_id, hold.hold_id = good_id, hold_id
  hold.origin, hold.expires_at = hold.origin or stored.origin, hold.expires_at or stored.expires_at
  if hold.created_at or hold.finished_at then
    delete_hold(good_id, hold_id)
  end
  if hold.state == "held" and hold.expires_at then
    holds.add_deadline(hold)
    hold_hash.save(hold)
  elseif hold.finished_at or stored.state and hold.state ~= "held" then
    hold_hash.save(hold, hold.finished_at)
  end
  -- What is left is not stored: a hold with no deadline, or the refund of an item that has left with its
  -- cart.
  if hold.origin == "cart" and (hold.state == "held" or hold.finished_at) then
    heal_cart(hold)
  end
end

local function for_each_hold(good_id, parts, visit)
  for _, replaced in ipairs(parts.replaced_holds) do
    visit(good_id, replaced[1], replaced[2])
  end
  for hold_id, hold in pairs(parts.holds) do
    visit(good_id, hold_id, hold)
  end
end

-- parts: the `Parts` of history.rs.
function heal.replay(good_id, parts, _, is_repeat)
  if not is_repeat or is_recounted(good_id) then
    replay_counts(good_id, parts)
  end
  for_each_hold(good_id, parts, store_hold)
end

-- Puts a hold back as it was before its events. A replay could not, if the hold is older than the ledger.
local function revert_hold(good_id, hold_id, hold)
  local stored = hold_hash.load(good_id, hold_id)
  if stored and not hold.refunded_before then
    delete_hold(good_id, hold_id)
    stored.state, stored.refunded = "held", nil
    store_hold(good_id, hold_id, stored)
  elseif stored and stored.refunded > hold.refunded_before then
    local refunded = util.digits(hold.refunded_before)
    call("HSET", hold_hash.key_of(good_id, hold_id), "state", "confirmed", "refunded", refunded)
  end
end

local function forget_hold(good_id, hold_id, hold)
  if hold.created_at then
    delete_hold(good_id, hold_id)
  else
    revert_hold(good_id, hold_id, hold)
  end
  if hold.cart_item then
    cart_hash.delete(hold_id)
  end
end

function heal.forget(good_id, parts)
  if parts.has_later_tally or is_recounted(good_id) then
    call("SET", keys.recounting .. good_id, "1", "EX", RECOUNTING_SECONDS)
    tallies.drop_counts(good_id)
  end
  if parts.is_new then
    call("UNLINK", keys.good .. good_id)
    call("ZREM", keys.good_list, good_id)
  end
  for_each_hold(good_id, parts, forget_hold)
end

function heal.subtract(good_id, parts, has_row)
  local key = keys.good .. good_id
  if not has_row and call("EXISTS", key) == 1 then
    -- The good is older than the ledger, which has no row to restore it from.
    call("HINCRBY", key, "released", util.digits(0 - parts.units.released))
    call("HINCRBY", key, "held", util.digits(0 - parts.units.held))
    call("HDEL", key, "ledger", "revision")
  end
  for user_id, units in pairs(not is_recounted(good_id) and parts.buyers[tally_of(good_id)] or {}) do
    -- A count may be below 0 until a later refund is subtracted too.
    if units ~= 0 and call("HINCRBY", keys.buyers .. good_id, user_id, util.digits(-units)) == 0 then
      call("HDEL", keys.buyers .. good_id, user_id)
    end
  end
end

return heal
