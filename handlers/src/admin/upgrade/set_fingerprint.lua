-- Gives a stored request id this fingerprint, or with nil, lets any retry match it. Returns true.

local call = require("store.call")
local keys = require("store.keys")
local writer = require("store.writer")

return function(digest, fingerprint)
  writer.require_writable()
  local key = keys.request .. digest
  local outcome = call("GET", key)
  if outcome then
    local end_of_fingerprint = cmsgpack.unpack_one(outcome)
    call("SET", key, cmsgpack.pack(fingerprint or false) .. outcome:sub(end_of_fingerprint + 1), "KEEPTTL")
  end
  return true
end
