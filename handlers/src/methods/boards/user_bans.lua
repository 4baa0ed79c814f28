-- Follows a board whose members become teams or users: `BanUser` then stops or starts hiding them there.

local Standings = require("boards.standings")
local bans = require("boards.bans")
local call = require("store.call")
local keys = require("store.keys")
local refuse = require("store.refuse")

-- Looking up this many members takes about a second, for which every other caller waits.
local MOST_LOOKUPS = 200000

local user_bans = {}

local function add_places(standings, places, is_by_member)
  local name = standings.board.board
  for _, member in
    ipairs(is_by_member and call("HKEYS", standings.members) or call("SMEMBERS", keys.user_bans))
  do
    local standing = bans.is_user_banned(member) and standings:find(member)
    if standing and not bans.has_own_ban(name, member) then
      places[#places + 1] = { standings = standings, member = member, standing = standing }
    end
  end
end

-- The places in the board's open `periods` of those whom only `BanUser` bans.
function user_bans.find_places(board, periods)
  local places, lookups, banned_count = {}, 0, call("SCARD", keys.user_bans)
  for number, state in pairs(periods) do
    local standings = Standings.of(board, number)
    local member_count = state == "open" and call("HLEN", standings.members) or 0
    lookups = lookups + math.min(member_count, banned_count)
    if lookups > MOST_LOOKUPS then
      refuse(
        "LimitExceeded",
        "members: that would look up over %d banned users, which is the limit",
        MOST_LOOKUPS
      )
    elseif member_count > 0 then
      -- This shows that the sorted set is not damaged.
      standings:size()
      add_places(standings, places, member_count < banned_count)
    end
  end
  return places
end

function user_bans.apply(places, members)
  for _, place in ipairs(places) do
    local change = members == "teams" and Standings.show or Standings.hide
    change(place.standings, place.member, place.standing)
  end
end

return user_bans
