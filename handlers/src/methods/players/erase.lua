-- Deletes an erased user's player. `erasure/walk.lua` calls each function of `erase` for the keys of the
-- family that it is named after.

local call = require("store.call")
local keys = require("store.keys")

local erase = {}

function erase.player(id, erasure)
  return id == erasure.user_id and call("DEL", keys.player .. id)
end

function erase.level_ranking(_, erasure)
  return call("ZREM", keys.level_ranking, erasure.user_id)
end

function erase.level_bans(_, erasure)
  return call("HDEL", keys.level_bans, erasure.user_id)
end

function erase.level_user_bans(_, erasure)
  return call("SREM", keys.level_user_bans, erasure.user_id)
end

return { erase = erase }
