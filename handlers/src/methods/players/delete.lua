-- Deletes a player and their place in the ranking. Returns whether there was such a player.

local already_so = require("store.already_so")
local call = require("store.call")
local keys = require("store.keys")
local ranking = require("players.ranking")

return function(id)
  if call("EXISTS", keys.player .. id) == 0 and not ranking.level_of(id) then
    already_so(nil, "there is no such player")
  end
  ranking.remove(id)
  return call("DEL", keys.player .. id) == 1
end
