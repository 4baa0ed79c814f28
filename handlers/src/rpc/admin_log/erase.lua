-- Puts a pseudonym in the place of an erased user in the admin log, as walk.lua of the erasure asks.

local blocks = require("admin_log.blocks")
local call = require("store.call")
local keys = require("store.keys")
local digits = require("store.util").digits

local erase = {}

function erase.admin_calls(block, erasure)
  local key, first, fields = keys.admin_calls .. block, (tonumber(block) or 0) * blocks.ENTRIES, {}
  for place = 1, blocks.ENTRIES do
    fields[place] = digits(first + place - 1) .. ":user"
  end
  local work = 0
  for place, user in ipairs(call("HMGET", key, unpack(fields))) do
    if user == erasure.user_id then
      call("HDEL", key, digits(first + place - 1) .. ":params")
      call("HSET", key, fields[place], erasure.pseudonym)
      work = work + 1
    end
  end
  return work
end

return { erase = erase }
