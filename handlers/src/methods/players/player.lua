-- A player's hash, as the Go original wrote it.

local call = require("store.call")
local keys = require("store.keys")
local util = require("store.util")
local validate = require("store.validate")

local player = {}

-- {name, exp, lv, online, id}, all as text, or nil if there is no such player.
function player.row(id)
  local row = call("HMGET", keys.player .. id, "player_name", "exp", "lv", "online")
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

-- Fails if the row's exp or level is damaged, so that it is not written back.
function player.validate(row)
  local key = keys.player .. row[5]
  row[2] = util.digits(validate.integer(row[2], key, "exp"))
  row[3] = util.digits(validate.integer(row[3], key, "lv"))
end

-- The validated row that a player is to have, where nil keeps a value, and whether the player is new.
function player.changed_row(id, name, lv, exp, online)
  local stored = player.row(id)
  local row = stored or player.new_row(id, name)
  row[1] = name
  row[2] = exp and util.digits(exp) or row[2]
  row[3] = lv and util.digits(lv) or row[3]
  row[4] = online ~= nil and tostring(online) or row[4]
  player.validate(row)
  return row, not stored
end

function player.write(row)
  local name, exp, lv, online, id = unpack(row)
  local key = keys.player .. id
  call("HSET", key, "player_id", id, "player_name", name, "exp", exp, "lv", lv, "online", online)
end

return player
