-- Enters the envelopes with these ids in the lists. Returns true.

local call = require("store.call")
local hash = require("envelopes.envelope_hash")
local keys = require("store.keys")
local lists = require("envelopes.lists")
local writer = require("store.writer")

return function(ids)
  writer.require_writable()
  for _, id in ipairs(ids) do
    -- An audit reports a damaged envelope, which must not stop an upgrade.
    local is_sound, envelope = pcall(hash.load, id)
    if is_sound and envelope then
      local gone_at = call("PEXPIRETIME", keys.envelope .. id)
      lists.add(envelope, gone_at >= 0 and gone_at)
    end
  end
  return true
end
