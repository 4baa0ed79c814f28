-- Returns {record, eviction_policy}. In a partition that had no record, admission has stored the node's.

local batch = require("store.batch")
local keys = require("keys")
local refuse = require("store.refuse")

local function info(section, field)
  local text = redis.pcall("INFO", section)
  return type(text) == "string" and text:match(field .. ":([%w-]+)") or nil
end

return function()
  local known = batch.node.store
  if not redis.REDIS_VERSION_NUM then
    refuse("Unavailable", "this Redis is older than 7.0: upgrade it")
  elseif info("cluster", "cluster_enabled") == "1" and not batch.node.prefix:find("{") then
    refuse("Unavailable", "this Redis is a Cluster: use redis+cluster://")
  end

  local stored = redis.call("HMGET", keys.store, "format", "partitions", "id", "ledger", "importing")
  local record = {
    format = tonumber(stored[1]) or known.format,
    partitions = tonumber(stored[2]) or known.partitions,
    id = stored[3] or known.id,
    ledger = stored[4] or nil,
    importing = stored[5] or nil,
  }
  if record.format > known.format then
    local message = "the store has format %d, and this release reads up to %d: upgrade ranknode"
    refuse("Unavailable", message, record.format, known.format)
  end
  return { record = record, eviction_policy = info("memory", "maxmemory_policy") }
end
