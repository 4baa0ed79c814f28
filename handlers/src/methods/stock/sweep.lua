-- Expires some of the holds that are due, and drops buyers' counts whose period is over. Returns whether more
-- may be due.

local call = require("store.call")
local current = require("stock.current")
local keys = require("store.keys")
local sweep = require("store.sweep")
local tallies = require("stock.tallies")
local util = require("store.util")

return function()
  return sweep(keys.good_deadlines, function(id)
    local good = current.good(id)
    local has_holds = good and good.held > 0
    local next_expiry = has_holds and call("ZRANGE", keys.open_holds .. id, "0", "0", "WITHSCORES")[2]
    local next_check = good and tallies.check(good)
    return next_check and util.digits(math.min(next_check, tonumber(next_expiry) or math.huge)) or next_expiry
  end)
end
