-- Returns a `BanPage` of the users whom `BanUser` has banned. `cursor` is one of Redis's.

local call = require("store.call")
local keys = require("store.keys")

return function(cursor, count)
  local scan = call("SSCAN", keys.user_bans, cursor, "COUNT", count)
  return { banned = scan[2], next = scan[1] ~= "0" and scan[1] or nil }
end
