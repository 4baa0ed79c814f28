-- Closes an envelope if it is open. Returns it.

local already_so = require("store.already_so")
local envelopes = require("envelopes.envelopes")

return function(id)
  local envelope = envelopes.existing(id)
  if envelope.state ~= "open" then
    return already_so(envelopes.view(envelope), "the envelope is %s already", envelope.state)
  end
  envelopes.require_refundable(envelope)
  envelopes.refund(envelope, "closed")
  return envelopes.view(envelope)
end
