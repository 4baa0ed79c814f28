-- Expires some of the holds that are due. Returns whether more may be.

local call = require("store.call")
local current = require("stock.current")
local keys = require("store.keys")
local sweep = require("store.sweep")

return function()
  return sweep(keys.good_deadlines, function(id)
    local good = current.good(id)
    local has_holds = good and good.held > 0
    return has_holds and call("ZRANGE", keys.open_holds .. id, "0", "0", "WITHSCORES")[2]
  end)
end
