-- Returns those of the time zones `names` that this partition has stored, for a good or for a board, or that
-- a board needs.

local call = require("store.call")
local keys = require("store.keys")

return function(names)
  local zones, is_needed = {}, {}
  for _, name in ipairs(call("SMEMBERS", keys.boards)) do
    -- A damaged board must not keep the others' zones from being refreshed.
    local is_sound, stored = pcall(call, "HMGET", keys.board .. name, "period", "timezone")
    if is_sound and stored[1] and stored[2] then
      is_needed[stored[2]] = true
    end
  end
  for _, name in ipairs(names) do
    zones[#zones + 1] = (is_needed[name] or call("EXISTS", keys.zone .. name) == 1) and name or nil
  end
  return zones
end
