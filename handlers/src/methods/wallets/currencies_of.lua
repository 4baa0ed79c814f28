-- Returns for each of these hashes of the key `family` a list that has its currency, if it can still pay.

local call = require("store.call")
local keys = require("store.keys")

local CAN_PAY = { open = true, held = true, confirmed = true }

return function(family, ids)
  local lists = {}
  for position, id in ipairs(ids) do
    -- A damaged key is exported as it is.
    local is_sound, stored = pcall(call, "HMGET", keys[family] .. id, "currency", "state")
    lists[position] = { is_sound and CAN_PAY[stored[2] or "open"] and stored[1] or nil }
  end
  return lists
end
