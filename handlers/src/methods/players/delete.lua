-- Deletes a player and their place in the ranking. Returns whether there was such a player.

local call = require("store.call")
local keys = require("store.keys")
local ranking = require("players.ranking")

return function(id)
  ranking.remove(id)
  return call("DEL", keys.player .. id) == 1
end
