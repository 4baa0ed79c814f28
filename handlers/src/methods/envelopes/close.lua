-- Closes an envelope if it is open. Returns it.

local envelopes = require("envelopes.envelopes")

return function(id)
  local envelope = envelopes.existing(id)
  if envelope.state == "open" then
    envelopes.require_refundable(envelope)
    envelopes.refund(envelope, "closed")
  end
  return envelopes.view(envelope)
end
