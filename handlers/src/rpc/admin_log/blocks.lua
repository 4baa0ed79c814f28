-- Where the admin log keeps the entry with a number. A block is a hash with these fields for each entry:
--
-- NUMBER         "ERRORCODE:TIME:" and the `anonymous` of entry.rs
-- NUMBER:user    the user that the call names, if any
-- NUMBER:params  the call's parameters with that user, until the user is erased
-- NUMBER:more    1, if the call did only a part of an erasure

local call = require("store.call")
local keys = require("store.keys")
local util = require("store.util")
local validate = require("store.validate")

local blocks = { ENTRIES = 100 }

function blocks.key_of(number)
  return keys.admin_calls .. util.digits(math.floor(number / blocks.ENTRIES))
end

function blocks.last_number()
  local key = keys.admin_call_count
  return validate.integer(call("GET", key) or "0", key, "its value")
end

return blocks
