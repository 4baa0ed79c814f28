-- Keeps the two bans from the level ranking apart: the board's own, and that of `BanUser`.
--
-- Either ban hides a player through ranking.lua, which does not know the reason. So the set `level_user_bans`
-- lists the players whom only `BanUser` hides, and lifting one ban leaves the other in force.

local call = require("store.call")
local keys = require("store.keys")
local ranking = require("players.ranking")

local level_bans = {}

function level_bans.is_player_id(name)
  return name == "0" or name:find("^-?[1-9]%d*$") ~= nil
end

function level_bans.has_own(id)
  return call("HEXISTS", keys.level_bans, id) == 1 and call("SISMEMBER", keys.level_user_bans, id) == 0
end

-- {next cursor, ids}, as SSCAN would give them of a set of the board's own bans.
function level_bans.scan_own(cursor, count)
  local scan, ids = call("HSCAN", keys.level_bans, cursor, "COUNT", count), {}
  for position = 1, #scan[2], 2 do
    local id = scan[2][position]
    ids[#ids + 1] = call("SISMEMBER", keys.level_user_bans, id) == 0 and id or nil
  end
  return { scan[1], ids }
end

-- Makes or lifts the board's own ban. Returns whether that is a change.
function level_bans.set_own(id, banned, is_user_banned)
  if is_user_banned then
    return call(banned and "SREM" or "SADD", keys.level_user_bans, id) == 1
  end
  return ranking.set_banned(id, banned)
end

-- Follows a change that `BanUser` makes.
function level_bans.set_for_user(id, banned)
  local is_hidden_for_user = call("SISMEMBER", keys.level_user_bans, id) == 1
  if (banned or is_hidden_for_user) and ranking.set_banned(id, banned) then
    call(banned and "SADD" or "SREM", keys.level_user_bans, id)
  end
end

return level_bans
