-- The level ranking, with what views.lua asks of a ranking.

local call = require("store.call")
local keys = require("store.keys")
local player = require("players.player")
local util = require("store.util")

local levels = {}

function levels.size()
  return call("ZCARD", keys.level_ranking)
end

function levels.index_of(_, id)
  return call("ZREVRANK", keys.level_ranking, id)
end

function levels.slice(_, first, last)
  return call("ZREVRANGE", keys.level_ranking, util.digits(first), util.digits(last))
end

-- A player whose hash was deleted by hand keeps their place, with no name, so that ranks have no gap.
local function stand_in(id)
  local row = player.new_row(id, "")
  row[3], row[4] = util.digits(call("ZSCORE", keys.level_ranking, id)), "false"
  return row
end

function levels.describe(_, page)
  page.players = {}
  for position, id in ipairs(page.members) do
    page.players[position] = player.row(id) or stand_in(id)
  end
  return page
end

return levels
