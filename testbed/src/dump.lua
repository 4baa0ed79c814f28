-- Returns a line for each key: its name, its expiry, and its items in an order that depends only on them.

local function pairs_of(flat)
  local items = {}
  for position = 1, #flat, 2 do
    items[#items + 1] = flat[position] .. "=" .. flat[position + 1]
  end
  table.sort(items)
  return items
end

local function items_of(key)
  local kind = redis.call("TYPE", key).ok
  if kind == "hash" then
    return pairs_of(redis.call("HGETALL", key))
  elseif kind == "zset" then
    return redis.call("ZRANGE", key, 0, -1, "WITHSCORES")
  elseif kind == "list" then
    return redis.call("LRANGE", key, 0, -1)
  elseif kind == "set" then
    return redis.call("SORT_RO", key, "ALPHA")
  elseif kind == "stream" then
    -- Its last id shows an entry that has been drained since.
    return { redis.call("XLEN", key), redis.call("XINFO", "STREAM", key)[8] }
  end
  return { redis.call("GET", key) }
end

local lines = {}
for position, key in ipairs(redis.call("KEYS", "*")) do
  local expiry = string.format("%d", redis.call("PEXPIRETIME", key))
  lines[position] = key .. " " .. expiry .. " " .. table.concat(items_of(key), " ")
end
return lines
