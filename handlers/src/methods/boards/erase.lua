-- Takes an erased user off the boards, as walk.lua of the erasure asks. A team with the same id stays.

local Standings = require("boards.standings")
local bans = require("boards.bans")
local boards = require("boards.boards")
local calendar = require("boards.calendar")
local call = require("store.call")
local keys = require("store.keys")
local lists = require("prizes.winner_lists")
local validate = require("store.validate")
local rename_field = require("erasure.pseudonyms").rename_field

local erase = {}

-- The period that ends its keys with `suffix`, and whether it is final. Nothing if its board is gone.
local function period_of(suffix)
  local name, number = calendar.parse_suffix(suffix)
  local board = name and boards.find(name)
  if board then
    return Standings.of(board, number), calendar.state_of(board, number) == "final"
  end
end

local function has_teams(name)
  local board = name and (boards.find(name) or { members = lists.noted_members(name) })
  return board and board.members == "teams"
end

-- Whether the hash of the period with this `suffix` has the user, and not a team.
local function has_user(family, suffix, erasure)
  return call("HEXISTS", family .. suffix, erasure.user_id) == 1
    and not has_teams(calendar.parse_suffix(suffix))
end

-- A place and its prize change together, or the user could claim again in between.
function erase.members(suffix, erasure)
  if not (has_user(keys.members, suffix, erasure) or has_user(keys.claims, suffix, erasure)) then
    return 0
  end
  local user_id = erasure.user_id
  local standing = call("HGET", keys.members .. suffix, user_id)
  local place = call("ZSCORE", keys.winners .. suffix, user_id)
  validate.key_type("HLEN", keys.claims .. suffix)
  if standing then
    local standings, is_final = period_of(suffix)
    if is_final then
      standings:hand_over(user_id, standing, erasure.pseudonym)
    elseif standings then
      standings:hide(user_id, standing)
    end
    call("HDEL", keys.members .. suffix, user_id)
  end
  if place then
    call("ZADD", keys.winners .. suffix, place, erasure.pseudonym)
    call("ZREM", keys.winners .. suffix, user_id)
  end
  rename_field(keys.claims .. suffix, erasure)
  return 1
end

erase.claims = erase.members

-- The seat stays taken, so that the groups fill as they would have.
function erase.seats(suffix, erasure)
  return has_user(keys.seats, suffix, erasure) and rename_field(keys.seats .. suffix, erasure) and 1
end

function erase.submissions(suffix, erasure)
  return has_user(keys.submissions, suffix, erasure)
    and call("HDEL", keys.submissions .. suffix, erasure.user_id)
end

function erase.bans(name, erasure)
  local is_banned = bans.has_own_ban(name, erasure.user_id) and not has_teams(name)
  return is_banned and call("SREM", keys.bans .. name, erasure.user_id)
end

function erase.user_bans(_, erasure)
  return call("SREM", keys.user_bans, erasure.user_id)
end

return { erase = erase }
