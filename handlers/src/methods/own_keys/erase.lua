-- Deletes the keys that a team's own methods keep for an erased user, as walk.lua of the erasure asks.

local call = require("store.call")
local keys = require("store.keys")

local erase = {}

for family in require("own_keys.constants").FAMILIES_OF_USERS:gmatch("%S+") do
  erase[family] = function(id, erasure)
    return id == erasure.user_id and call("UNLINK", keys[family] .. id)
  end
end

return { erase = erase }
