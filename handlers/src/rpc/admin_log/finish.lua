-- Gives the entry with this number its errorcode. A replay changed nothing, so its entry is deleted instead.
-- Returns whether the entry was still there.

local blocks = require("admin_log.blocks")
local call = require("store.call")
local digits = require("store.util").digits

return function(number, errorcode, is_replay, is_unfinished)
  local key, field = blocks.key_of(number), digits(number)
  local text = call("HGET", key, field)
  if text and is_replay then
    call("HDEL", key, field, field .. ":user", field .. ":params")
  elseif text then
    call("HSET", key, field, (text:gsub("^%d+", digits(errorcode))))
    if is_unfinished then
      call("HSET", key, field .. ":more", "1")
    end
  end
  return text ~= false
end
