-- All that a team's own Lua gets of the library, as `require("ranknode")`. docs/own-methods.md describes it.
--
-- Such Lua reaches only the keys that its crate has declared, with the types that it gave them. So it cannot
-- get around the ledger, and a backup has all that it stores.

local batch = require("store.batch")
local call = require("store.call")
local codes = require("codes")
local inverses = require("store.inverses")
local keys = require("store.keys")
local refuse = require("store.refuse")
local util = require("store.util")

-- By the name of each such family of keys, its type.
local OWN_KEYS = require("own_keys")

-- Each of these has one key, as its first argument, but those of the type `keys` have only keys. A command
-- that writes must be in inverses.lua too.
local COMMANDS_BY_TYPE = {
  keys = "DEL EXISTS UNLINK",
  any = "EXPIRE EXPIREAT PERSIST PEXPIRE PEXPIREAT PEXPIRETIME PTTL TTL",
  string = "APPEND BITCOUNT DECR DECRBY GET GETBIT GETDEL GETRANGE INCR INCRBY INCRBYFLOAT SET SETBIT "
    .. "SETRANGE STRLEN",
  hash = "HDEL HEXISTS HGET HGETALL HINCRBY HINCRBYFLOAT HKEYS HLEN HMGET HSCAN HSET HSETNX HVALS",
  list = "LINDEX LINSERT LLEN LPOP LPOS LPUSH LRANGE LREM LSET LTRIM RPOP RPUSH",
  set = "SADD SCARD SISMEMBER SMEMBERS SMISMEMBER SPOP SRANDMEMBER SREM SSCAN",
  zset = "ZADD ZCARD ZCOUNT ZINCRBY ZMSCORE ZPOPMAX ZPOPMIN ZRANGE ZRANGEBYSCORE ZRANK ZREM ZREMRANGEBYRANK "
    .. "ZREMRANGEBYSCORE ZREVRANGE ZREVRANK ZSCAN ZSCORE",
}

local TYPE_OF = {}
for key_type, commands in pairs(COMMANDS_BY_TYPE) do
  for command in commands:gmatch("%u+") do
    TYPE_OF[command] = key_type
  end
end

local function fault(message, ...)
  -- Level 3 gives the line of the team's Lua that called this module.
  error(string.format(message, ...), 3)
end

-- The declared type of a key, or nil if it is not of the team's own.
local function type_of_key(key)
  for family, key_type in pairs(type(key) == "string" and OWN_KEYS or {}) do
    local start = keys[family]
    if key:sub(1, #start) == start and (#key > #start) == (start:sub(-1) == ":") then
      return key_type
    end
  end
end

local ranknode = { now = batch.now }

ranknode.keys = setmetatable({}, {
  __index = function(_, name)
    return keys["own." .. name] or fault("ranknode::keys! has declared no %s", name)
  end,
})

function ranknode.call(command, ...)
  command = string.upper(command)
  local wanted, arguments, count = TYPE_OF[command], { ... }, select("#", ...)
  if not wanted then
    fault("ranknode.call has no command %s", command)
  elseif inverses.NOTE_OF[command] and not batch.undo then
    fault("%s writes, and this operation has the effect Read", command)
  end
  for position = 1, wanted == "keys" and count or 1 do
    local key_type = type_of_key(arguments[position])
    if not key_type then
      fault("%s is not a key of your own: make it from ranknode.keys", tostring(arguments[position]))
    elseif wanted ~= key_type and wanted ~= "any" and wanted ~= "keys" then
      fault("%s works on a %s, and %s is declared as a %s", command, wanted, arguments[position], key_type)
    end
  end
  for position = 2, count do
    local number = arguments[position]
    -- Some releases of Redis would write 1e+08.
    if type(number) == "number" and number % 1 == 0 and math.abs(number) <= 2 ^ 53 then
      arguments[position] = util.digits(number)
    end
  end
  return call(command, unpack(arguments, 1, count))
end

function ranknode.refuse(code, message)
  if not codes[code] then
    fault("there is no errorcode %s: the usual ones are NotFound, Conflict and LimitExceeded", tostring(code))
  end
  refuse(code, "%s", tostring(message))
end

return ranknode
