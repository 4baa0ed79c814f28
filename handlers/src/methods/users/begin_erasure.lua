-- Returns the pseudonym of the user's erasure, which is `proposed` unless an earlier call began the erasure.

local call = require("store.call")
local keys = require("store.keys")
local pseudonyms = require("erasure.pseudonyms")
local refuse = require("store.refuse")
local validate = require("store.validate")

return function(user_id, proposed)
  local key = keys.erasure .. user_id
  if pseudonyms.is_pseudonym(user_id) then
    refuse("ParameterNotMatch", "user_id: this is the pseudonym of a user who is erased already")
  end
  local pseudonym = call("GET", key) or proposed
  if not pseudonyms.is_pseudonym(pseudonym) then
    validate.fail(key, "it is not a pseudonym")
  end
  call("SET", key, pseudonym)
  return pseudonym
end
