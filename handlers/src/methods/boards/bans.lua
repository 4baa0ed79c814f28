-- Who is banned. A member is hidden from a board's open periods while that board or `BanUser` bans them.

local call = require("store.call")
local keys = require("store.keys")
local per_run = require("store.per_run")

local bans = {}

-- By board, whether it or `BanUser` has any bans. Most have none, which spares each score two commands.
local boards_with_bans, forget = per_run.table()

function bans.is_user_banned(user_id)
  return call("SISMEMBER", keys.user_bans, user_id) == 1
end

function bans.has_own_ban(name, member)
  return call("SISMEMBER", keys.bans .. name, member) == 1
end

function bans.is_banned(board, member)
  local has_bans = boards_with_bans()
  local known = has_bans[board]
  if known == nil then
    local own, any_user = keys.bans .. board.board, keys.user_bans
    known = call("EXISTS", own, any_user) > 0 and { call("SCARD", own) > 0, call("SCARD", any_user) > 0 }
    has_bans[board] = known
  end
  return known
    and (known[1] and bans.has_own_ban(board.board, member) or known[2] and bans.is_user_banned(member))
end

-- To be called when a ban is made or lifted.
bans.forget = forget

return bans
