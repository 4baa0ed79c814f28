-- Who is being erased from this partition. Money can reach such a user though they make no call, as a prize
-- or a refund does. It must go to the pseudonym, or it could land behind the walk and stay under the id.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("store.keys")
local pseudonyms = require("erasure.pseudonyms")
local store_record = require("store.store_record")
local util = require("store.util")
local validate = require("store.validate")

-- How long after its last call an erasure counts as under way. One that is taken up later walks again.
local LEASE_MS = 3600000

local under_way = {}

-- Notes that the erasure goes on. Returns false if it was not known to be under way.
function under_way.renew(erasure)
  local key = keys.erasing .. erasure.user_id
  local was_known = call("GET", key) == erasure.pseudonym
  call("SET", key, erasure.pseudonym, "PXAT", util.digits(batch.now() + LEASE_MS))
  store_record.write({ erased_at = batch.now() })
  return was_known
end

function under_way.finish(user_id)
  call("DEL", keys.erasing .. user_id)
end

-- The user's pseudonym if they are being erased, and otherwise false.
function under_way.pseudonym_of(user_id)
  -- Most runs are long after any erasure, and need not ask for each user.
  local erased_at = store_record.for_erasures().erased_at
  if not erased_at or erased_at + LEASE_MS < batch.now() then
    return false
  end
  local key = keys.erasing .. user_id
  local pseudonym = call("GET", key)
  if pseudonym and not pseudonyms.is_pseudonym(pseudonym) then
    validate.fail(key, "it is not a pseudonym")
  end
  return pseudonym
end

return under_way
