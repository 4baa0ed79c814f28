-- Deletes the progress of the erasure of a user. Returns whether there was any.

local call = require("store.call")
local keys = require("store.keys")
local under_way = require("erasure.under_way")

return function(job, user_id)
  under_way.finish(user_id)
  return call("DEL", keys.erasure_progress .. job) == 1
end
