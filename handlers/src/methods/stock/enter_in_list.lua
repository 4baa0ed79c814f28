-- Enters the goods with these ids in the list of all. Returns true.

local call = require("store.call")
local keys = require("store.keys")
local writer = require("store.writer")

return function(ids)
  writer.require_writable()
  for _, id in ipairs(ids) do
    call("ZADD", keys.good_list, "0", id)
  end
  return true
end
