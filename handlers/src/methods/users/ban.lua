-- Bans a user from this partition's boards of users, or lifts that ban. Returns whether that is a change.
--
-- has_levels: whether the level ranking is here.

local ban_changes = require("boards.ban_changes")
local bans = require("boards.bans")
local call = require("store.call")
local keys = require("store.keys")
local level_bans = require("players.level_bans")
local refuse = require("store.refuse")

-- Visiting this many periods takes about a second, for which every other caller waits.
local MOST_PERIODS = 200000

return function(user_id, banned, has_levels)
  if banned == bans.is_user_banned(user_id) then
    return false
  end
  local places, periods = {}, 0
  for _, name in ipairs(call("SMEMBERS", keys.boards)) do
    if not bans.has_own_ban(name, user_id) then
      periods = periods + ban_changes.find_places(name, user_id, places, true)
    end
    if periods > MOST_PERIODS then
      local message = "the boards of a partition keep over %d periods, which is the limit: use BanMember"
      refuse("LimitExceeded", message, MOST_PERIODS)
    end
  end
  if has_levels and level_bans.is_player_id(user_id) then
    level_bans.set_for_user(user_id, banned)
  end
  ban_changes.apply(keys.user_bans, user_id, banned, places)
  return true
end
