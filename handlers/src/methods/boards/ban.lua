-- Bans a member or lifts the ban, in every period that is not final. Returns whether that is a change.

local already_so = require("store.already_so")
local ban_changes = require("boards.ban_changes")
local bans = require("boards.bans")
local boards = require("boards.boards")
local keys = require("store.keys")
local level_bans = require("players.level_bans")
local refuse = require("store.refuse")

return function(name, member, banned)
  local board = boards.existing(name)
  local reason = banned and "the member is banned already" or "the member is not banned from this board"
  if board == boards.LEVELS then
    if not level_bans.is_player_id(member) then
      refuse("ParameterNotMatch", "member: on the board lv it is a player's id, such as 4")
    end
    return level_bans.set_own(member, banned, bans.is_user_banned(member)) or already_so(false, reason)
  elseif banned == bans.has_own_ban(name, member) then
    return already_so(false, reason)
  elseif banned and board.final then
    already_so(nil, "the board is final, so a ban would change no rank and no prize")
  end
  local places = {}
  if board.members == "teams" or not bans.is_user_banned(member) then
    ban_changes.find_places(name, member, places)
  end
  ban_changes.apply(keys.bans .. name, member, banned, places)
  return true
end
