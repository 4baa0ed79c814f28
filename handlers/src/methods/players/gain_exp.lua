-- Adds `points` to a player's exp. Returns {the player's row, the levels gained, the rank if there is one}.

local call = require("store.call")
local experience = require("players.experience")
local keys = require("store.keys")
local player = require("players.player")
local refuse = require("store.refuse")
local validate = require("store.validate")

return function(id, points)
  player.validate(player.row(id) or refuse("NotFound", "there is no such player as %s", id))
  validate.key_type("ZCARD", keys.level_ranking)
  local levels_gained = experience.add(id, points)
  local index = call("ZREVRANK", keys.level_ranking, id)
  return { player.row(id), levels_gained, index and index + 1 or nil }
end
