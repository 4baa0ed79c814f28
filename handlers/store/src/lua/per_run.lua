-- What a module learns or gathers during one run.
--
-- Modules stay loaded from run to run, and Redis changes meanwhile. The next run may even be for another
-- store. So a module's own variables hold only constants and functions, and anything else is kept here.

local per_run = {}

-- This run's values, each in the slot that it was given when its module was set up.
local values, slot_count = {}, 0

-- Returns a function that gives this run's value, and one that forgets the value. The first use in a run
-- calls `make`, which must not return nil.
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

-- The same, for a table that starts empty.
function per_run.table()
  return per_run.value(new_table)
end

local NONE = {}

function per_run.forget_all()
  -- This gives the table room for every slot at once.
  values = { unpack(NONE, 1, slot_count) }
end

return per_run
