-- Returns {total, entries}: up to `count` grabs from index `start`, in the order made.

local call = require("store.call")
local envelope_hash = require("envelopes.envelope_hash")
local envelopes = require("envelopes.envelopes")
local keys = require("store.keys")
local util = require("store.util")
local validate = require("store.validate")

return function(id, start, count)
  local envelope, entries = envelopes.existing(id), {}
  local first, last = util.window(start, count, envelope.grabbed_count)
  if first then
    envelope_hash.save_order(envelope)
    local users = call("LRANGE", keys.grab_order .. id, util.digits(first), util.digits(last))
    for position, recorded in ipairs(util.read_all(keys.grab_record .. id, users)) do
      if not recorded then
        validate.fail(keys.grab_order .. id, "it lists a user who has no share")
      end
      entries[position] = envelopes.grab_of(users[position], recorded)
    end
  end
  return { total = envelope.grabbed_count, entries = entries }
end
