-- Balances, as every subject reads and changes them. A currency's hash has one for each user, unless it is 0.
--
-- A payment has two halves, since a call must refuse before its first write. Before that write, a debit needs
-- `balances.of`, and a credit needs `require_room` or `require_repayable`. The change itself cannot fail
-- then. It must come right after the event that causes it, which the ledger shows as its reason.
--
-- Money that is owed can take a balance past the limit of an amount, where Lua's numbers are no longer exact.
-- So Redis does the adding, and such a balance is passed on as its digits.

local batch = require("store.batch")
local call = require("store.call")
local currencies = require("wallets.currencies")
local events = require("wallets.events")
local journal = require("store.journal")
local keys = require("store.keys")
local per_run = require("store.per_run")
local refuse = require("store.refuse")
local store_record = require("store.store_record")
local under_way = require("erasure.under_way")
local undo = require("store.undo")
local util = require("store.util")
local validate = require("store.validate")

local LIMIT = require("limits").EXACT_INTEGER

-- Above this, even money that is owed must wait, so that no call can overflow the 64 bits of Redis and of
-- SQL.
local LIMIT_WITH_OWED = 2 ^ 62

local balances = {}

-- The run's changes, as `Change` of events.rs reads them. False if the store has no ledger.
local journaled = per_run.value(function()
  if not store_record.for_money().ledger then
    return false
  end
  local changes = {}
  batch.finally("records", function()
    return changes[1] and journal.add_snapshots("balances", changes)
  end)
  return changes
end)

-- Returns a number, which can be compared with any amount, and the exact balance as a number or as digits.
function balances.of(currency, user_id)
  local key = keys.balances .. currency
  local text = call("HGET", key, user_id)
  if not text then
    return 0, 0
  end
  local balance = text:find("^[1-9]%d*$") and tonumber(text)
  if not balance or balance >= 2 ^ 63 then
    validate.fail(key, "a user's balance is not a positive integer")
  end
  return balance, balance <= LIMIT and balance or text
end

local function balance_of_payee(currency, user_id)
  currencies.require_known(currency)
  return balances.of(currency, under_way.pseudonym_of(user_id) or user_id)
end

function balances.has_room(currency, user_id, amount)
  return balance_of_payee(currency, user_id) + amount <= LIMIT
end

function balances.require_room(currency, user_id, amount)
  if not balances.has_room(currency, user_id, amount) then
    refuse("LimitExceeded", 'the balance of "%s" would be above %d, the limit', currency, LIMIT)
  end
end

-- The same for money that is owed, such as a refund or a prize, which is paid past the limit too.
function balances.require_repayable(currency, user_id)
  if balance_of_payee(currency, user_id) > LIMIT_WITH_OWED then
    refuse("LimitExceeded", 'the balance of "%s" is above 2^62, so what is owed to it waits', currency)
  end
end

-- Refuses a debit that the balance does not cover.
function balances.require_funds(currency, user_id, amount)
  local balance = balances.of(currency, user_id)
  if balance < amount then
    refuse(
      "Conflict",
      'insufficient_funds: the balance of "%s" is %d, and %d is needed',
      currency,
      balance,
      amount
    )
  end
end

local function change(kind, currency, user_id, added, hold_id, details)
  local key = keys.balances .. currency
  local balance = call("HINCRBY", key, user_id, util.digits(added))
  if balance == 0 then
    call("HDEL", key, user_id)
  elseif balance > LIMIT then
    balance = call("HGET", key, user_id)
  end
  local changes = journaled()
  if changes then
    journal.add(kind, currency, user_id, hold_id, added < 0 and -added or added, details)
    changes[#changes + 1] = { currency, user_id, balance, added }
    if batch.undo then
      undo.note(table.remove, changes)
    end
  end
  return balance
end

-- These two return the exact new balance. `hold_id` may be nil. `details` has the `reason` and any `caller`
-- of a change that no other event causes.

function balances.credit(currency, user_id, amount, hold_id, details)
  local payee = under_way.pseudonym_of(user_id) or user_id
  return change(events.CREDITED, currency, payee, amount, hold_id, details)
end

function balances.debit(currency, user_id, amount, hold_id, details)
  return change(events.DEBITED, currency, user_id, -amount, hold_id, details)
end

return balances
