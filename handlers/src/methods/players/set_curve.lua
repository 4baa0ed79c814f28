-- Replaces the level curve, or with nil removes it. Returns `steps`.

local call = require("store.call")
local experience = require("players.experience")
local keys = require("store.keys")
local util = require("store.util")

return function(steps)
  local entries, total = steps and { "0", "1" } or {}, 0
  for lv, step in ipairs(steps or {}) do
    total = total + step
    entries[2 * lv + 1], entries[2 * lv + 2] = util.digits(total), util.digits(lv + 1)
  end
  call("DEL", keys.level_curve)
  util.write_all("ZADD", keys.level_curve, entries)
  experience.forget_curve()
  return steps
end
