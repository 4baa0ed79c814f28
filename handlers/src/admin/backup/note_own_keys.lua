-- Adds `starts` to the list that own_keys.rs describes.

local call = require("store.call")
local keys = require("store.keys")
local writer = require("store.writer")

return function(starts)
  writer.require_writable()
  call("SADD", keys.own_key_starts, unpack(starts))
  return true
end
