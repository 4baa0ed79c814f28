-- What a board has paid. Its hash has the total `paid`, and each period's part under its number.
--
-- A part outlasts its period's claims, so the parts always add up to the total. A period's prizes are a hash
-- from the member to "RANK:AMOUNT:TIME", where the time is that of the claim, and empty until there is one.

local admission = require("store.admission")
local call = require("store.call")
local events = require("prizes.events")
local keys = require("store.keys")
local records = require("store.records")
local refuse = require("store.refuse")
local util = require("store.util")
local validate = require("store.validate")

local LARGEST_AMOUNT = require("limits").EXACT_INTEGER

local hash = { table_name = "payouts" }

-- The fields that are not a period's part, as text. A missing one is false.
local function read_totals(name)
  local paid, ledger, revision = unpack(call("HMGET", keys.payouts .. name, "paid", "ledger", "revision"))
  return { paid = paid, ledger = ledger, revision = revision }
end

local function write_totals(name, totals)
  util.set_fields(keys.payouts .. name, "paid ledger revision", totals)
end

function hash.load(name)
  local key, totals = keys.payouts .. name, read_totals(name)
  local paid = validate.integer(totals.paid or 0, key, "paid")
  return {
    id = name,
    paid = paid,
    paid_before = paid,
    ledger = totals.ledger and validate.name(totals.ledger, key, "ledger") or nil,
    revision = totals.revision and validate.integer(totals.revision, key, "revision") or nil,
  }
end

function hash.save(payout, ledger)
  if ledger then
    -- The ledger's row gets the same revision, by which an audit knows that both are of one moment.
    payout.ledger, payout.revision = ledger, (payout.revision or 0) + 1
  end
  if payout.paid > 0 then
    write_totals(payout.id, payout)
  end
  return ledger and { payout.id, payout.paid, payout.revision, payout.paid_before }
end

-- `find` gives a board that has paid nothing a record too.
local payouts = records(hash)
payouts.read_totals, payouts.write_totals = read_totals, write_totals

-- The record, for a call that moves money although its operation does not always.
function payouts.find_to_change(name)
  admission.enforce("money")
  return payouts.find(name)
end

-- Tells the ledger that the board is deleted, so that healing does not bring its claims back.
function payouts.close(payout)
  local paid = payout.paid
  payout.paid = 0
  payouts.moved(payout, events.BOARD_DELETED, nil, nil, paid)
end

function payouts.require_room(payout, amount)
  if payout.paid + amount > LARGEST_AMOUNT then
    refuse("LimitExceeded", "the prizes of this board would pass the limit of %d in all", LARGEST_AMOUNT)
  end
end

function payouts.add_to_part(name, number, amount)
  call("HINCRBY", keys.payouts .. name, util.digits(number), util.digits(amount))
end

-- A prize's `rank`, `amount` and any `claimed_at`, from its text in the hash `key`.
function payouts.parse_prize(text, key)
  local rank, amount, at = text:match("^(%d+):(%d+):(%d*)$")
  return {
    rank = validate.integer(rank, key, "a claim's rank"),
    amount = tonumber(amount),
    claimed_at = at ~= "" and validate.time(at, key, "a claim's time") or nil,
  }
end

function payouts.format_prize(prize)
  return string.format(
    "%d:%d:%s",
    prize.rank,
    prize.amount,
    prize.claimed_at and util.digits(prize.claimed_at) or ""
  )
end

return payouts
