-- Returns a user's grab, or nil.

local call = require("store.call")
local envelopes = require("envelopes.envelopes")
local keys = require("store.keys")
local phase = require("store.phase")

return function(id, user_id)
  phase.require_current()
  local recorded = call("HGET", keys.grab_record .. id, user_id)
  return recorded and envelopes.grab_of(user_id, recorded) or nil
end
