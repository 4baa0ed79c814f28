-- Loads and saves a good's hash for the store's `records.lua`, which does each at most once in a run. A hash
-- that the Redis recipe made has only `total` and `released`.
--
-- A good has its `id`, `total`, `released` and `held`. If it has any of `per_user_limit`, `opens_at`,
-- `closes_at`, `price`, `currency`, `limit_period` and `timezone`, they are in its table `rules`. It may have
-- a `tally` and that tally's `period_number`, as tallies.lua describes, and the `first_tally` of
-- deletions.lua.

local call = require("store.call")
local keys = require("store.keys")
local util = require("store.util")
local validate = require("store.validate")

local digits, integer = util.digits, validate.integer

-- A good is also a list of some fields as they were read, which saves making a second table for each good.
local RELEASED, HELD, REVISION, LEDGER = 1, 2, 3, 4

local hash = {
  table_name = "goods",
}

local RULES = {
  per_user_limit = integer,
  opens_at = validate.time,
  closes_at = validate.time,
  price = validate.positive,
  currency = validate.name,
  limit_period = validate.one_of({ daily = true, weekly = true, monthly = true }),
  timezone = validate.name,
}

local COUNTING = { tally = true, first_tally = true, period_number = true }

local FIELDS = "total released held revision ledger per_user_limit opens_at closes_at price currency "
  .. "limit_period timezone period_number tally first_tally"

local NONE = {}

local function validate_rules(good, rules)
  local has_period = rules.limit_period ~= nil
  if (rules.price == nil) ~= (rules.currency == nil) then
    validate.fail(good.key, "it has only one of price and currency")
  elseif has_period ~= (rules.timezone ~= nil) or has_period ~= (good.period_number ~= nil) then
    validate.fail(good.key, "it has only some of limit_period, timezone and period_number")
  end
end

-- Most goods have few of their fields, so reading all that are there is cheaper than asking for each.
function hash.load(id)
  local key = keys.good .. id
  local fields = call("HGETALL", key)
  local total, released, held, revision, ledger, rules, counting = nil, 0, 0, nil, nil, nil, nil
  for position = 1, #fields, 2 do
    local name, text = fields[position], fields[position + 1]
    if name == "total" then
      total = text
    elseif name == "released" then
      released = integer(text, key, name)
    elseif name == "revision" then
      revision = integer(text, key, name)
    elseif name == "ledger" then
      ledger = text
    elseif name == "held" then
      held = integer(text, key, name)
    elseif RULES[name] then
      rules = rules or {}
      rules[name] = RULES[name](text, key, name)
    elseif COUNTING[name] then
      counting = counting or {}
      counting[name] = integer(text, key, name)
    end
  end
  if not fields[1] then
    return false
  end
  total = integer(total, key, "total")
  local good =
    { released, held, revision, ledger, id = id, key = key, total = total, released = released, held = held }
  if counting then
    good.tally, good.first_tally, good.period_number =
      counting.tally, counting.first_tally, counting.period_number
  end
  if rules then
    validate_rules(good, rules)
    good.rules = rules
  end
  return good
end

-- A good that has no hash yet.
function hash.new(id)
  return { 0, 0, id = id, key = keys.good .. id, total = 0, released = 0, held = 0, is_new = true }
end

-- Stores every field, from a table that has them all side by side.
function hash.overwrite(id, fields)
  util.set_fields(keys.good .. id, FIELDS, fields)
end

local function save_whole(good, ledger, revision)
  local fields = {
    total = good.total,
    released = good.released,
    held = good.held ~= 0 and good.held,
    revision = revision or good[REVISION],
    ledger = ledger or good[LEDGER],
    period_number = good.period_number,
    tally = good.tally,
    first_tally = good.first_tally,
  }
  for name, value in pairs(good.rules or NONE) do
    fields[name] = value
  end
  hash.overwrite(good.id, fields)
end

local function row_of(good, revision)
  local rules = good.rules
  local row = {
    good.id,
    good.total,
    good.released,
    good.held,
    rules and rules.per_user_limit or false,
    rules and rules.opens_at or false,
    rules and rules.closes_at or false,
    revision,
    good[RELEASED],
    good[HELD],
  }
  if good.tally or good.period_number then
    rules = rules or NONE
    row[11], row[12] = rules.price or false, rules.currency or false
    row[13], row[14], row[15] =
      rules.limit_period or false, rules.timezone or false, good.period_number or false
    row[16], row[17], row[18] = good.tally or false, good.first_tally or false, good.deleted_at or false
  elseif rules and rules.price then
    row[11], row[12] = rules.price, rules.currency
  end
  return row
end

function hash.save(good, ledger)
  -- The ledger's row gets the same revision, so an audit can tell when the row and the hash show the same
  -- state.
  local key, revision = good.key, ledger and (good[REVISION] or 0) + 1
  if good.deleted_at then
    return ledger and row_of(good, revision)
  elseif good.has_new_settings or ledger and ledger ~= good[LEDGER] then
    save_whole(good, ledger, revision)
  else
    -- A sale changes one or two fields, and only those are written.
    if ledger then
      call("HSET", key, "released", digits(good.released), "revision", digits(revision))
    else
      call("HSET", key, "released", digits(good.released))
    end
    if good.held ~= good[HELD] then
      call("HSET", key, "held", digits(good.held))
    end
  end
  return ledger and row_of(good, revision)
end

-- The ledger that has a row for the good as it was read, and the revision of that row.
function hash.recorded_as(good)
  return good[LEDGER], good[REVISION]
end

return hash
