-- Returns the next cursor, and about `count` of the partition's keys that begin with `start`, without its
-- prefix. The first cursor is "0", and so is the one after the last page.
--
-- A cursor of SCAN means nothing to another Redis process, which would skip keys. So a cursor names its
-- process, and after a restart or a failover the walk begins again.

local batch = require("store.batch")
local call = require("store.call")

return function(start, cursor, count)
  local prefix, process = batch.prefix, batch.node().server_id
  local named, position = cursor:match("^(.*):(%d+)$")
  local found =
    call("SCAN", named == process and position or "0", "MATCH", prefix .. start .. "*", "COUNT", count)
  for index, key in ipairs(found[2]) do
    found[2][index] = key:sub(#prefix + 1)
  end
  return found[1] == "0" and "0" or process .. ":" .. found[1], found[2]
end
