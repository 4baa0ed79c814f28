-- Returns the time zones of this partition's boards that have periods, each once.

local call = require("store.call")
local keys = require("store.keys")

return function()
  local zones, is_listed = {}, {}
  for _, name in ipairs(call("SMEMBERS", keys.boards)) do
    -- A damaged board must not keep the others' zones from being refreshed.
    local is_sound, stored = pcall(call, "HMGET", keys.board .. name, "period", "timezone")
    local period, timezone = unpack(is_sound and stored or {})
    if period and timezone and not is_listed[timezone] then
      zones[#zones + 1], is_listed[timezone] = timezone, true
    end
  end
  return zones
end
