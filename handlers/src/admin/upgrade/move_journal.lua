-- Moves some entries from format 1's journal to the present one, and gives the partition a phase. Returns
-- whether there may be more.
--
-- The first step sets both journals aside. A node of format 1 goes on draining its own even when it is shut
-- out, and would commit later entries before those that have been moved. And entries that the present journal
-- already has must come behind those of format 1, but a stream can only be appended to.

local call = require("store.call")
local keys = require("store.keys")
local require_shut_out = require("upgrade.require_shut_out")
local store_record = require("store.store_record")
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

local function move_oldest(key)
  local entries = call("XRANGE", key, "-", "+", "COUNT", STEP_ENTRIES)
  for _, entry in ipairs(entries) do
    local fields = entry[2]
    if key == keys.earlier_entries then
      -- A damaged entry is moved as it is, and the drainer names it.
      local is_sound, data = pcall(with_listed_rows, fields[6])
      fields[6] = is_sound and data or fields[6]
    end
    call("XADD", keys.journal, "*", unpack(fields))
  end
  call("XTRIM", key, "MAXLEN", util.digits(call("XLEN", key) - #entries))
  return #entries > 0
end

-- Earlier formats have two fields for what is now the phase.
local function convert_phase()
  local record = store_record.read()
  if record.ledger and not record.phase then
    store_record.write({
      phase = record.healing and "healing" or record.restored_at_seq and "restored" or "unchecked",
    })
  end
  call("HDEL", keys.store, "healing", "restored_at_seq")
end

return function()
  require_shut_out()
  convert_phase()
  local has_later = call("XLEN", keys.journal) > 0
  if call("XLEN", keys.format_1_journal) > 0 then
    call("RENAME", keys.format_1_journal, keys.earlier_entries)
    if has_later then
      call("RENAME", keys.journal, keys.later_entries)
    end
  end
  call("SET", keys.upgrade_is_final, "1")
  return move_oldest(keys.earlier_entries) or move_oldest(keys.later_entries)
end
