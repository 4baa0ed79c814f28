-- Who is banned. A member is hidden from a board's open periods while that board bans them, or
-- `BanUser` does and the board's members are users.

local call = require("store.call")
local keys = require("store.keys")
local per_run = require("store.per_run")
local refuse = require("store.refuse")
local shortcuts = require("boards.shortcuts")

local bans = {}

-- By board, whether it or `BanUser` has any bans. Most have none, which spares each score two commands.
local boards_with_bans, forget_kinds = per_run.cache()

function bans.is_user_banned(user_id)
  return call("SISMEMBER", keys.user_bans, user_id) == 1
end

function bans.has_own_ban(name, member)
  return call("SISMEMBER", keys.bans .. name, member) == 1
end

-- {whether the board has bans of its own, whether `BanUser` has any that reach it}, or false if neither has.
function bans.kinds_on(board)
  local has_bans = boards_with_bans()
  if has_bans[board] == nil then
    local own, any_user = keys.bans .. board.board, keys.user_bans
    has_bans[board] = call("EXISTS", own, any_user) > 0
      and { call("SCARD", own) > 0, board.members ~= "teams" and call("SCARD", any_user) > 0 }
  end
  return has_bans[board]
end

-- What bans the member from the board, which has these `kinds` of bans. False if nothing does.
function bans.cause(name, member, kinds)
  return kinds[1] and bans.has_own_ban(name, member) and "this board by BanMember"
    or kinds[2] and bans.is_user_banned(member) and "every board by BanUser"
end

function bans.require_admitted(name, member, kinds)
  local cause = bans.cause(name, member, kinds)
  if cause then
    refuse("Conflict", "the member is banned from %s", cause)
  end
end

-- To be called when a ban is made or lifted.
function bans.forget()
  forget_kinds()
  shortcuts.forget()
end

return bans
