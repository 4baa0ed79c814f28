-- Makes and lifts bans. A member's places are found first, so that a damaged key fails the call whole.

local Standings = require("boards.standings")
local bans = require("boards.bans")
local boards = require("boards.boards")
local calendar = require("boards.calendar")
local call = require("store.call")
local keys = require("store.keys")
local validate = require("store.validate")

local changes = {}

-- Adds to `places`, for each open period in which the member has a score, its `Standings` and the standing.
-- A ban `is_of_user` if it is that of `BanUser`. Returns how many periods the board has.
function changes.find_places(name, member, places, is_of_user)
  local count = 0
  for number, state in pairs(calendar.stored(name)) do
    local members = keys.members .. calendar.key_suffix(name, number)
    local board = state == "open" and call("HEXISTS", members, member) == 1 and boards.find(name)
    if board and not (is_of_user and board.members == "teams") then
      local standings = Standings.of(board, number)
      validate.key_type("ZCARD", standings.ranking)
      places[standings] = standings:find(member)
    end
    count = count + 1
  end
  return count
end

-- Adds the member to the set of bans `key` or removes them, and hides or shows them in these `places`.
function changes.apply(key, member, banned, places)
  call(banned and "SADD" or "SREM", key, member)
  bans.forget()
  for standings, standing in pairs(places) do
    if banned then
      standings:hide(member, standing)
    else
      standings:show(member, standing)
    end
  end
end

return changes
