-- Returns the pseudonym of the user's erasure, which is `proposed` unless an earlier call began the erasure.

local call = require("store.call")
local keys = require("keys")
local refuse = require("store.refuse")

return function(user_id, proposed)
  local key, is_pseudonym = keys.erasure .. user_id, require("erasure.pseudonyms").is_pseudonym
  if is_pseudonym(user_id) then
    refuse("ParameterNotMatch", "user_id: this is the pseudonym of a user who is erased already")
  end
  local pseudonym = call("GET", key) or proposed
  if not is_pseudonym(pseudonym) then
    require("store.validate").fail(key, "it is not a pseudonym")
  end
  call("SET", key, pseudonym)
  return pseudonym
end
