-- Makes this healer's turn last for another `lease_ms`. Returns whether it still was its turn.

local store_record = require("store.store_record")

return function(healer, lease_ms)
  require("store.writer").require_writable()
  local has_turn = store_record.read().healer == healer
  if has_turn then
    store_record.write({ healer_until = require("store.batch").now() + lease_ms })
  end
  return has_turn
end
