-- What a module learns or gathers during one run.
--
-- Modules stay loaded from run to run, and Redis changes meanwhile. The next run may even be for another
-- store. So a module's own variables hold only constants and functions, and anything else is kept here.

local per_run = {}

-- For each value that this run has made, the function that forgets it.
local forgetters, count = {}, 0

-- Returns a function that gives this run's value, and one that forgets the value. The first use in a run
-- calls `make`, which must not return nil.
function per_run.value(make)
  local value
  local function forget()
    value = nil
  end
  return function()
    if value == nil then
      value = make()
      count = count + 1
      forgetters[count] = forget
    end
    return value
  end,
    forget
end

local function new_table()
  return {}
end

-- The same, for a table that starts empty.
function per_run.table()
  return per_run.value(new_table)
end

function per_run.forget_all()
  for position = count, 1, -1 do
    forgetters[position]()
    forgetters[position] = nil
  end
  count = 0
end

return per_run
