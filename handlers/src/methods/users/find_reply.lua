-- Stands in for a call that has the same id and parameter, to learn whether its request id has a reply. If it
-- has, the runner returns that reply. If not, this function runs, and fails in the way that
-- `stored_reply` of mod.rs expects.

local codes = require("codes")

-- luacheck: no unused args
return function(user_id, parameter)
  error({ code = codes.NotFound, message = "this request is new", is_temporary = true })
end
