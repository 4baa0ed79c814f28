-- Returns up to `count` ids of goods, between the ends `first` and `last` as ZRANGEBYLEX takes them.

local call = require("store.call")
local keys = require("store.keys")
local phase = require("store.phase")

return function(first, last, count)
  phase.require_current()
  return call("ZRANGEBYLEX", keys.good_list, first, last, "LIMIT", "0", count)
end
