-- Ends a call of `EraseUser`, and the erasure too if it `is_over`. Returns the protocol's `Erasure`.

local call = require("store.call")
local keys = require("store.keys")

return function(user_id, is_over)
  if is_over then
    call("DEL", keys.erasure .. user_id)
  end
  return { done = is_over }
end
