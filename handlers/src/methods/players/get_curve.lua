-- Returns the exp from each level to the next, or nil if there is no curve.

local call = require("store.call")
local keys = require("store.keys")
local validate = require("store.validate")

return function()
  local stored, steps = call("ZRANGE", keys.level_curve, "0", "-1", "WITHSCORES"), {}
  for position = 4, #stored, 2 do
    local step = tonumber(stored[position]) - tonumber(stored[position - 2])
    steps[#steps + 1] = validate.integer(step, keys.level_curve, "a step")
  end
  return stored[1] and steps
end
