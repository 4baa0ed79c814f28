-- Expires some of the envelopes that are due. Returns whether more may be.

local envelopes = require("envelopes.envelopes")
local keys = require("store.keys")
local sweep = require("store.sweep")

return function()
  return sweep(keys.envelope_deadlines, function(id)
    local envelope = envelopes.current(id)
    if envelope and envelope.is_unrefunded then
      -- This raises the cause, which has the envelope put off.
      envelopes.require_refundable(envelope)
    end
    return envelope and (envelope.state == "open" or envelope.is_unrefunded) and envelope.expires_at
  end)
end
