-- Moves some entries from format 1's journal to the present one. Returns whether there may be more.
--
-- Entries that the present journal already has are later than those, and a stream can only be appended to. So
-- they are counted first, and afterwards moved from its front to its end.

local call = require("store.call")
local keys = require("keys")
local require_shut_out = require("upgrade.require_shut_out")
local util = require("store.util")

-- An entry can have a thousand events, and reads must not wait long behind a step.
local STEP_ENTRIES = 64

-- The order in which the present journal lists the values of a row.
local COLUMNS = {
  goods = "good_id total released held per_user_limit opens_at closes_at revision "
    .. "released_before held_before",
  envelopes = "envelope_id sender_id amount count grabbed_count remaining refunded state created_at "
    .. "expires_at revision grabbed_count_before grabbed_amount_before",
}

-- Format 1 names each value of a row, and leaves out those that it lacks.
local function with_listed_rows(packed)
  local data = cmsgpack.unpack(packed)
  for table_name, columns in pairs(COLUMNS) do
    for position, named in ipairs(data[table_name] or {}) do
      local listed = {}
      for column in columns:gmatch("%S+") do
        table.insert(listed, named[column] or false)
      end
      data[table_name][position] = listed
    end
  end
  return cmsgpack.pack(data)
end

local function move_oldest(key, count)
  local entries = call("XRANGE", key, "-", "+", "COUNT", count)
  for _, entry in ipairs(entries) do
    local fields = entry[2]
    if key == keys.format_1_journal then
      -- A damaged entry is moved as it is, and the drainer names it.
      local is_sound, data = pcall(with_listed_rows, fields[6])
      fields[6] = is_sound and data or fields[6]
    end
    call("XADD", keys.journal, "*", unpack(fields))
  end
  call("XTRIM", key, "MAXLEN", util.digits(call("XLEN", key) - #entries))
end

return function()
  require_shut_out()
  local has_earlier, later = call("XLEN", keys.format_1_journal) > 0, call("XLEN", keys.journal)
  call("SET", keys.entries_to_move, util.digits(has_earlier and later or 0), "NX")
  if has_earlier then
    move_oldest(keys.format_1_journal, STEP_ENTRIES)
    return true
  end
  local count = math.min(tonumber(call("GET", keys.entries_to_move)), STEP_ENTRIES)
  if count > 0 then
    move_oldest(keys.journal, count)
    call("INCRBY", keys.entries_to_move, -count)
  end
  return count > 0
end
