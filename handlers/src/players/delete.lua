-- Deletes a player and their place in the ranking. Returns whether there was such a player.

local keys = require("keys")
local ranking = require("players.ranking")

return function(id)
  ranking.remove(id)
  return redis.call("DEL", keys.player .. id) == 1
end
