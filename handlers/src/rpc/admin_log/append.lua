-- Adds `entry`, the `NewEntry` of entry.rs, to the admin log with its outcome unknown. Returns its number.

local batch = require("store.batch")
local blocks = require("admin_log.blocks")
local call = require("store.call")
local codes = require("codes")
local keys = require("store.keys")
local digits = require("store.util").digits

local KEPT_CALLS = require("admin_log.constants").KEPT_CALLS

return function(entry)
  local number = blocks.last_number() + 1
  local key, field = blocks.key_of(number), digits(number)
  local text = string.format("%d:%d:", codes.OutcomeUnknown, batch.now()) .. entry.anonymous
  -- A number is used again if the count has been deleted.
  call("HDEL", key, field .. ":user", field .. ":params", field .. ":more")
  if entry.user then
    call("HSET", key, field, text, field .. ":user", entry.user, field .. ":params", entry.params)
  else
    call("HSET", key, field, text)
  end
  call("SET", keys.admin_call_count, field)
  if number > KEPT_CALLS and number % blocks.ENTRIES == 0 then
    call("DEL", blocks.key_of(number - KEPT_CALLS - 1))
  end
  return number
end
