-- How to take back each command that writes. undo.lua describes the log to which these notes are added.
--
-- Most notes hold the few fields or members that their command names. For any other command the whole key is
-- set aside: a key that is deleted is renamed, which is quick at any size, and one that is changed is copied.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("store.keys")
local util = require("store.util")

local NEVER = -1

-- An expiry that is this near may have passed by the time that Redis sets it, and then deletes the key.
local NEAR_MS = 10000

local function add(log, take_back, key, first, second)
  log.has_written, log[#log + 1] = true, { take_back, key, first, second }
end

local function put_back_fields(key, fields, values)
  for position, field in ipairs(fields) do
    if values[position] then
      call("HSET", key, field, values[position])
    else
      call("HDEL", key, field)
    end
  end
end

local function put_back_scores(key, members, scores)
  for position, member in ipairs(members) do
    if scores[position] then
      call("ZADD", key, scores[position], member)
    else
      call("ZREM", key, member)
    end
  end
end

local function put_back_members(key, members, flags)
  for position, member in ipairs(members) do
    call(flags[position] == 1 and "SADD" or "SREM", key, member)
  end
end

local function put_back_expiry(key, time)
  if time == NEVER then
    call("PERSIST", key)
  elseif time > 0 then
    call("PEXPIREAT", key, util.digits(time))
  end
end

local function cut_list(key, first, last)
  call("LTRIM", key, util.digits(first), util.digits(last))
end

local function put_back_key(key, aside)
  if aside then
    call("RENAME", aside, key)
  else
    call("UNLINK", key)
  end
end

-- Every other of the arguments, from the one at `first`.
local function alternate(first, ...)
  local all, chosen = { ... }, {}
  for position = first, #all, 2 do
    chosen[#chosen + 1] = all[position]
  end
  return chosen
end

local function note_fields(log, key, fields)
  add(log, put_back_fields, key, fields, call("HMGET", key, unpack(fields)))
end

local function note_scores(log, key, members)
  add(log, put_back_scores, key, members, call("ZMSCORE", key, unpack(members)))
end

local function note_members(log, key, ...)
  add(log, put_back_members, key, { ... }, call("SMISMEMBER", key, ...))
end

-- A key that loses its last item is deleted, and its expiry with it. So a removal notes this first.
local function note_expiry(log, key)
  add(log, put_back_expiry, key, call("PEXPIRETIME", key))
end

local function note_one_field(log, key, field)
  note_fields(log, key, { field })
end

local function note_push(log, key, is_at_end)
  local length = call("LLEN", key)
  if length == 0 then
    add(log, put_back_key, key)
  else
    add(log, cut_list, key, is_at_end and 0 or -length, is_at_end and length - 1 or -1)
  end
end

-- `command` is RENAME or COPY, with its options. Returns whether there was such a key.
local function set_aside(log, key, command, ...)
  local asides = log.asides or {}
  local aside = call("EXISTS", key) == 1 and keys.aside .. #asides
  if aside then
    call(command, key, aside, ...)
    log.asides, asides[#asides + 1] = asides, aside
  end
  add(log, put_back_key, key, aside)
  return aside
end

-- The first copy of a key takes back all that follows it.
local function note_copy(log, key)
  local mark = "copied " .. key
  if not log[mark] then
    set_aside(log, key, "COPY", "REPLACE")
    log[mark] = true
  end
end

local function delete(log, ...)
  local count = 0
  for _, key in ipairs({ ... }) do
    count = count + (set_aside(log, key, "RENAME") and 1 or 0)
  end
  return count
end

-- Makes the note of a command whose time has this unit, and counts from now if it `is_relative`.
local function note_of_expiry(unit_ms, is_relative)
  return function(log, key, time)
    local is_near = (tonumber(time) or 0) * unit_ms - (is_relative and 0 or batch.now()) < NEAR_MS
    return (is_near and note_copy or note_expiry)(log, key)
  end
end

-- By command, a function of the log and the command's arguments. If that returns anything, it has done the
-- command's work, and gives its reply.
local NOTE_OF = {
  DEL = delete,
  UNLINK = delete,
  EXPIRE = note_of_expiry(1000, true),
  PEXPIRE = note_of_expiry(1, true),
  EXPIREAT = note_of_expiry(1000, false),
  PEXPIREAT = note_of_expiry(1, false),
  PERSIST = note_expiry,
  HINCRBY = note_one_field,
  HINCRBYFLOAT = note_one_field,
  HSETNX = note_one_field,
  SADD = note_members,
}

function NOTE_OF.HSET(log, key, ...)
  note_fields(log, key, select("#", ...) == 2 and { (...) } or alternate(1, ...))
end

function NOTE_OF.HDEL(log, key, ...)
  note_expiry(log, key)
  note_fields(log, key, { ... })
end

-- The scores and members follow any flags, which are not numbers.
function NOTE_OF.ZADD(log, key, first, ...)
  if first and not tonumber(first) then
    return NOTE_OF.ZADD(log, key, ...)
  end
  note_scores(log, key, select("#", ...) == 1 and { ... } or alternate(1, ...))
end

function NOTE_OF.ZINCRBY(log, key, _, member)
  note_scores(log, key, { member })
end

function NOTE_OF.ZREM(log, key, ...)
  note_expiry(log, key)
  note_scores(log, key, { ... })
end

function NOTE_OF.SREM(log, key, ...)
  note_expiry(log, key)
  note_members(log, key, ...)
end

function NOTE_OF.LPUSH(log, key)
  note_push(log, key, false)
end

function NOTE_OF.RPUSH(log, key)
  note_push(log, key, true)
end

local COPYING = "APPEND DECR DECRBY GETDEL INCR INCRBY INCRBYFLOAT SET SETBIT SETRANGE LINSERT LPOP LREM "
  .. "LSET LTRIM RPOP SPOP ZPOPMAX ZPOPMIN ZREMRANGEBYRANK ZREMRANGEBYSCORE"
for command in COPYING:gmatch("%u+") do
  NOTE_OF[command] = note_copy
end

local inverses = { NOTE_OF = NOTE_OF }

-- Ends a log whose writes are to stay. Redis frees the memory in the background.
function inverses.drop_asides(log)
  for _, aside in ipairs(log.asides or {}) do
    call("UNLINK", aside)
  end
end

return inverses
