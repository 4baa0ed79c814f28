-- Has a record forget the events of refused entries. `target` is as for replay.lua. Returns whether that
-- worked. If it did not, a key is damaged, which the replay that follows reports.

local take_step = require("recovery.take_step")

return function(healer, step, target)
  take_step(healer, step)
  local module, id, parts, has_row = unpack(cmsgpack.unpack(target))
  return (pcall(require(module).forget, id, parts, has_row))
end
