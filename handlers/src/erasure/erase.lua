-- Ends the first try of an erasure that is repeated, which Redis has again after going back to the middle of
-- it. Otherwise the money of an id that has come back would go to the old pseudonym.

local call = require("store.call")
local keys = require("store.keys")
local under_way = require("erasure.under_way")

local erase = {}

function erase.erasing(user_id, erasure)
  if erasure.is_repeat and user_id == erasure.user_id then
    call("DEL", keys.erasure_progress .. (call("GET", keys.erasing .. user_id) or ""))
    under_way.finish(user_id)
    return 1
  end
end

return { erase = erase }
