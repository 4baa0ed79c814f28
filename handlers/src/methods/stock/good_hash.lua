-- Loads and saves a good's hash for the store's `records.lua`, which does each at most once in a run. A hash
-- that the Redis recipe made has only `total` and `released`.
--
-- A good has its `id`, `total`, `released` and `held`, and `stored`: some fields as they were read. If it has
-- any of `per_user_limit`, `opens_at` and `closes_at`, they are in its table `rules`.

local call = require("store.call")
local keys = require("store.keys")
local util = require("store.util")
local validate = require("store.validate")

local format, integer = string.format, validate.integer

-- The places in `stored`.
local RELEASED, HELD, REVISION, LEDGER = 1, 2, 3, 4

local hash = {
  table_name = "goods",
}

local RULES = { per_user_limit = integer, opens_at = validate.time, closes_at = validate.time }

-- Most goods have few of their fields, so reading all that are there is cheaper than asking for each.
function hash.load(id)
  local key = keys.good .. id
  local fields = call("HGETALL", key)
  local total, released, held, revision, ledger, rules = nil, 0, 0, nil, nil, nil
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
    end
  end
  return fields[1] ~= nil
    and {
      id = id,
      key = key,
      total = integer(total, key, "total"),
      released = released,
      held = held,
      rules = rules,
      stored = { released, held, revision, ledger },
      has_changed = false,
    }
end

-- A good that has no hash yet.
function hash.new(id)
  return {
    id = id,
    key = keys.good .. id,
    total = 0,
    released = 0,
    held = 0,
    stored = { 0, 0 },
    is_new = true,
  }
end

-- Stores every field, from a table that has them all side by side.
function hash.overwrite(id, fields)
  local names = "total released held revision ledger per_user_limit opens_at closes_at"
  util.set_fields(keys.good .. id, names, fields)
end

-- A sale changes one or two fields, and only those are written.
local function save_counts(good, ledger, revision)
  local key, stored, released = good.key, good.stored, format("%d", good.released)
  if ledger then
    call("HSET", key, "released", released, "revision", format("%d", revision))
  else
    call("HSET", key, "released", released)
  end
  if good.held ~= stored[HELD] then
    call("HSET", key, "held", format("%d", good.held))
  end
  if ledger and ledger ~= stored[LEDGER] then
    call("HSET", key, "ledger", ledger)
  end
end

local NO_RULES = {}

function hash.save(good, ledger)
  local stored, rules = good.stored, good.rules or NO_RULES
  -- The ledger's row gets the same revision, so an audit can tell when the row and the hash show the same
  -- state.
  local revision = ledger and (stored[REVISION] or 0) + 1 or stored[REVISION]
  if good.has_new_settings then
    hash.overwrite(good.id, {
      total = good.total,
      released = good.released,
      held = good.held ~= 0 and good.held,
      revision = revision,
      ledger = ledger or stored[LEDGER],
      per_user_limit = rules.per_user_limit,
      opens_at = rules.opens_at,
      closes_at = rules.closes_at,
    })
  else
    save_counts(good, ledger, revision)
  end
  return ledger
    and {
      good.id,
      good.total,
      good.released,
      good.held,
      rules.per_user_limit or false,
      rules.opens_at or false,
      rules.closes_at or false,
      revision,
      stored[RELEASED],
      stored[HELD],
    }
end

-- The ledger that has a row for the good as it was read, and the revision of that row.
function hash.recorded_as(good)
  return good.stored[LEDGER], good.stored[REVISION]
end

return hash
