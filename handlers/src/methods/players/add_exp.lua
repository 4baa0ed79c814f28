-- Adds `points` to a player's exp. Returns whether the player exists.

local came_to_nothing = require("store.came_to_nothing")

local add = require("players.experience").add

return function(id, points)
  return add(id, points) ~= false or came_to_nothing(false, "there is no such player as %s", id)
end
