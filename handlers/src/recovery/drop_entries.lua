-- Drops the journal's oldest `count` entries, and forgets the request ids that they list. Returns true.
--
-- targets: the records that their events touch, as for replay.lua.

local call = require("store.call")
local keys = require("store.keys")
local take_step = require("recovery.take_step")
local util = require("store.util")

local function forget_requests(packed)
  local _, listed, log_keys = cmsgpack.unpack(packed)
  for _, request in ipairs(listed[2]) do
    call("DEL", request[2])
  end
  for position, key in ipairs(log_keys or {}) do
    local ids = listed[3][position][3]
    local start = (call("GET", key) or ""):find(ids, 1, true)
    if start then
      call("SETRANGE", key, util.digits(start - 1), string.rep("\0", #ids))
    end
  end
end

return function(healer, step, count, targets)
  take_step(healer, step)
  for _, target in ipairs(targets) do
    local module, id, parts, has_row = unpack(cmsgpack.unpack(target))
    if require(module).subtract then
      -- The replay has reported any damaged key.
      pcall(require(module).subtract, id, parts, has_row)
    end
  end
  local entries = call("XRANGE", keys.journal, "-", "+", "COUNT", count)
  for _, entry in ipairs(entries) do
    if entry[2][8] then
      forget_requests(entry[2][8])
    end
  end
  call("XTRIM", keys.journal, "MAXLEN", util.digits(call("XLEN", keys.journal) - #entries))
  return true
end
