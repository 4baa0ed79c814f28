-- What a module learns or gathers during one run.
--
-- Modules stay loaded from run to run, and Redis changes meanwhile. The next run may even be for another
-- store. So a module's own variables hold only constants and functions, and anything else is kept here.

local per_run = {}

-- This run's values, each in the slot that it was given when its module was set up.
local values, slot_count = {}, 0

local cache_slots = {}

-- Returns a function that gives this run's value, and one that forgets the value. The first use in a run
-- calls `make`, which must not return nil.
--
-- The value outlasts a call that is undone. So a call that changes it must tell undo.lua how to put it back.
function per_run.value(make)
  slot_count = slot_count + 1
  local slot = slot_count
  local function get()
    local value = values[slot]
    if value == nil then
      value = make()
      values[slot] = value
    end
    return value
  end
  local function forget()
    values[slot] = nil
  end
  return get, forget
end

local function new_table()
  return {}
end

-- The same, for what can be read from Redis again. It is forgotten when writes are undone. Without `make`,
-- it starts as an empty table.
function per_run.cache(make)
  cache_slots[#cache_slots + 1] = slot_count + 1
  return per_run.value(make or new_table)
end

function per_run.forget_caches()
  for position = 1, #cache_slots do
    values[cache_slots[position]] = nil
  end
end

local NONE = {}

function per_run.forget_all()
  -- This gives the table room for every slot at once.
  values = { unpack(NONE, 1, slot_count) }
end

return per_run
