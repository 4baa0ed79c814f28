-- Expires some of the envelopes that are due. Returns whether more may be.

local envelopes = require("envelopes.envelopes")
local keys = require("store.keys")
local sweep = require("store.sweep")

return function()
  return sweep(keys.envelope_deadlines, function(id)
    local envelope = envelopes.current(id)
    return envelope and envelope.state == "open" and envelope.expires_at
  end)
end
