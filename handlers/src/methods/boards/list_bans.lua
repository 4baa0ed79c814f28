-- Returns a `BanPage` of the members that a board has banned. `cursor` is one of Redis's.

local boards = require("boards.boards")
local call = require("store.call")
local keys = require("store.keys")
local level_bans = require("players.level_bans")

return function(name, cursor, count)
  local scan = boards.existing(name) == boards.LEVELS and level_bans.scan_own(cursor, count)
    or call("SSCAN", keys.bans .. name, cursor, "COUNT", count)
  return { banned = scan[2], next = scan[1] ~= "0" and scan[1] or nil }
end
