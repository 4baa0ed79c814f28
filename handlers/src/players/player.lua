-- A player's hash, as the original wrote it.

local keys = require("keys")

local player = {}

-- {name, exp, lv, online, id}, all as text, or nil if there is no such player.
function player.row(id)
  local row = redis.call("HMGET", keys.player .. id, "player_name", "exp", "lv", "online")
  if not row[3] then
    return nil
  end
  row[1], row[2], row[4], row[5] = row[1] or "", row[2] or "0", row[4] or "false", id
  return row
end

-- The row of a player who has just begun.
function player.new_row(id, name)
  return { name, "0", "1", "true", id }
end

function player.write(row)
  local name, exp, lv, online, id = unpack(row)
  local key = keys.player .. id
  redis.call("HSET", key, "player_id", id, "player_name", name, "exp", exp, "lv", lv, "online", online)
end

return player
