-- The test adds this to the end of the library, and has each module give its own variables to `watched`.
-- luacheck: read globals watched makers require
-- luacheck: globals set_up

-- The next run replaces these before any module can see them.
local REPLACED = { ["store.keys.chosen"] = true, ["store.per_run.values"] = true }

local function describe(value, path, seen, found)
  if type(value) ~= "table" then
    found[path] = tostring(value)
  elseif not (seen[value] or REPLACED[path] or (getmetatable(value) or {}).__mode) then
    seen[value] = true
    for key, inner in pairs(value) do
      describe(inner, path .. "." .. tostring(key), seen, found)
    end
  end
end

local function everything()
  local names, seen, found = {}, { [require("store.batch")] = true }, {}
  for name in pairs(watched) do
    table.insert(names, name)
  end
  table.sort(names)
  for _, name in ipairs(names) do
    describe(watched[name](), name, seen, found)
  end
  return found
end

local set_up_runner, before = set_up, nil

function set_up()
  local runner = set_up_runner()
  for name in pairs(makers) do
    require(name)
  end
  before = everything()
  return runner
end

redis.register_function("kept_data", function()
  local after, changed = everything(), {}
  for path, text in pairs(after) do
    changed[#changed + 1] = before[path] ~= text and path or nil
  end
  return changed
end)
