-- How to take back each command that writes. undo.lua describes the log to which these notes are added.
--
-- Most notes hold the few fields or members that their command names. For any other command the whole key is
-- set aside: a key that is deleted is renamed, which is quick at any size, and one that is changed is copied.

local batch = require("store.batch")
local call = require("store.call")
local gate = require("store.gate")
local keys = require("store.keys")
local undo = require("store.undo")
local util = require("store.util")

local note, pass = undo.note, gate.pass

local NEVER = -1

-- An expiry that is this near may have passed by the time that Redis sets it, and then deletes the key.
local NEAR_MS = 10000

-- Each of these three is given what Redis had for one field or member.

local function put_back_field(key, field, value)
  if value then
    call("HSET", key, field, value)
  else
    call("HDEL", key, field)
  end
end

local function put_back_score(key, member, score)
  if score then
    call("ZADD", key, score, member)
  else
    call("ZREM", key, member)
  end
end

local function put_back_member(key, member, was_there)
  call(was_there == 1 and "SADD" or "SREM", key, member)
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

-- Makes a function of a key and some arguments, which notes every `stride`-th of them by `read`ing it.
local function notes_of_items(read, take_back, stride)
  local function note_one(key, item)
    local old = pass(read, key, item)
    -- A key of another type gives an error, which then stands for that of the write.
    return type(old) == "table" and old or note(take_back, key, item, old)
  end
  return function(key, ...)
    local count = select("#", ...)
    if count <= stride then
      return note_one(key, (...))
    end
    local items = { ... }
    for position = 1, count, stride do
      local failure = note_one(key, items[position])
      if failure then
        return failure
      end
    end
  end
end

local note_fields_and_values = notes_of_items("HGET", put_back_field, 2)
local note_members_and_scores = notes_of_items("ZSCORE", put_back_score, 2)

local function note_expiry(key)
  note(put_back_expiry, key, call("PEXPIRETIME", key))
end

-- A key that loses its last item is deleted, and its expiry with it. So a removal notes that first.
local function notes_of_removal(read, take_back)
  local note_items = notes_of_items(read, take_back, 1)
  return function(key, ...)
    note_expiry(key)
    return note_items(key, ...)
  end
end

local function note_push(key, is_at_end)
  local length = call("LLEN", key)
  if length == 0 then
    note(put_back_key, key)
  else
    note(cut_list, key, is_at_end and 0 or -length, is_at_end and length - 1 or -1)
  end
end

-- `command` is RENAME or COPY, with its options. Returns whether there was such a key.
local function set_aside(key, command, ...)
  local asides = batch.undo.asides or {}
  local aside = call("EXISTS", key) == 1 and keys.aside .. #asides
  if aside then
    call(command, key, aside, ...)
    batch.undo.asides, asides[#asides + 1] = asides, aside
  end
  note(put_back_key, key, aside)
  return aside
end

-- The first copy of a key takes back all that follows it.
local function note_copy(key)
  local copied = batch.undo.copied or {}
  if not copied[key] then
    set_aside(key, "COPY", "REPLACE")
    batch.undo.copied, copied[key] = copied, true
  end
end

local function delete(...)
  local count = 0
  for _, key in ipairs({ ... }) do
    count = count + (set_aside(key, "RENAME") and 1 or 0)
  end
  return count
end

-- Makes the note of a command whose time has this unit, and counts from now if it `is_relative`.
local function note_of_expiry(unit_ms, is_relative)
  return function(key, time)
    local is_near = (tonumber(time) or 0) * unit_ms - (is_relative and 0 or batch.now()) < NEAR_MS
    return (is_near and note_copy or note_expiry)(key)
  end
end

-- By command, a function of the command's arguments. If that returns anything, it is the reply, and the
-- command is not run.
local NOTE_OF = {
  DEL = delete,
  UNLINK = delete,
  EXPIRE = note_of_expiry(1000, true),
  PEXPIRE = note_of_expiry(1, true),
  EXPIREAT = note_of_expiry(1000, false),
  PEXPIREAT = note_of_expiry(1, false),
  PERSIST = note_expiry,
  HSET = note_fields_and_values,
  HSETNX = note_fields_and_values,
  HINCRBY = note_fields_and_values,
  HINCRBYFLOAT = note_fields_and_values,
  HDEL = notes_of_removal("HGET", put_back_field),
  SADD = notes_of_items("SISMEMBER", put_back_member, 1),
  SREM = notes_of_removal("SISMEMBER", put_back_member),
  ZREM = notes_of_removal("ZSCORE", put_back_score),
}

-- The first member follows its score, and that follows any flags, which are not numbers.
function NOTE_OF.ZADD(key, first, ...)
  if first and not tonumber(first) then
    return NOTE_OF.ZADD(key, ...)
  end
  return note_members_and_scores(key, ...)
end

NOTE_OF.ZINCRBY = NOTE_OF.ZADD

function NOTE_OF.LPUSH(key)
  note_push(key, false)
end

function NOTE_OF.RPUSH(key)
  note_push(key, true)
end

local COPYING = "APPEND DECR DECRBY GETDEL INCR INCRBY INCRBYFLOAT SET SETBIT SETRANGE LINSERT LPOP LREM "
  .. "LSET LTRIM RPOP SPOP ZPOPMAX ZPOPMIN ZREMRANGEBYRANK ZREMRANGEBYSCORE"
for command in COPYING:gmatch("%u+") do
  NOTE_OF[command] = note_copy
end

local inverses = { NOTE_OF = NOTE_OF }

-- Runs a command as `gate.pass` does, once it has noted how to take it back.
function inverses.run_noted(command, ...)
  local make_note = NOTE_OF[command]
  if not make_note then
    return pass(command, ...)
  end
  batch.undo.has_written = true
  return make_note(...) or pass(command, ...)
end

-- Ends a log whose writes are to stay. Redis frees the memory in the background.
function inverses.drop_asides(log)
  for _, aside in ipairs(log.asides) do
    call("UNLINK", aside)
  end
end

return inverses
