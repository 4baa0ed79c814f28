-- Records more winners of the periods whose lists were left unfinished. Returns whether there may be more.

local Standings = require("boards.standings")
local boards = require("boards.boards")
local calendar = require("boards.calendar")
local keys = require("store.keys")
local sweep = require("store.sweep")
local winners = require("prizes.winners")

return function()
  return sweep(keys.unlisted_periods, function(suffix)
    local name, number = calendar.parse_suffix(suffix)
    local board = name and boards.find(name)
    local standings = board and Standings.of(board, number)
    return standings and winners.continue_list(standings) and 0
  end)
end
