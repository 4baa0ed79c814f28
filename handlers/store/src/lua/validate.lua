-- Checks of what is read from Redis, where a person or another program may have damaged it.
--
-- Redis never rolls a run back. So before its first write, an operation validates each value that it
-- will use, and the type of each key that it will write, at once or at the end of the run. A key that it
-- has read needs no further check, and neither does the key of the first write.

local call = require("store.call")
local limits = require("limits")
local per_run = require("store.per_run")
local refuse = require("store.refuse")
local util = require("store.util")

local EXACT_INTEGER, SMALL_BY_DIGITS = limits.EXACT_INTEGER, util.SMALL_BY_DIGITS

local validate = {}

-- Fails the present call because `key` is damaged. `fault` and what follows are as for string.format.
function validate.fail(key, fault, ...)
  refuse("Internal", "the key %s is damaged: " .. fault, key, ...)
end

-- Each of the following takes the stored text of `field` in `key`, or false, and returns its value.

function validate.integer(text, key, field)
  local value = SMALL_BY_DIGITS[text]
  if value then
    return value
  end
  value = tonumber(text)
  if not (value and value % 1 == 0 and value <= EXACT_INTEGER and value >= -EXACT_INTEGER) then
    validate.fail(key, "%s is not an integer", field)
  end
  return value
end

function validate.positive(text, key, field)
  local value = validate.integer(text, key, field)
  return value > 0 and value or validate.fail(key, "%s is not above 0", field)
end

function validate.time(text, key, field)
  local value = validate.integer(text, key, field)
  if value < 0 or value > limits.LAST_TIME then
    validate.fail(key, "%s is not a time", field)
  end
  return value
end

-- The ledger cannot store a longer name, or one with a NUL.
function validate.name(text, key, field)
  if not text or #text > limits.NAME_BYTES or text:find("\0", 1, true) then
    validate.fail(key, "%s is not a name", field)
  end
  return text
end

-- Makes such a function for a field whose value is a key of the table `words`.
function validate.one_of(words)
  return function(text, key, field)
    return words[text] and text or validate.fail(key, "%s has an unknown value", field)
  end
end

-- Whether an HMGET found none of its fields. With only some of them, a hash is damaged and not absent.
function validate.is_absent(values)
  for position = 1, #values do
    if values[position] then
      return false
    end
  end
  return true
end

local keys_of_right_type = per_run.cache()

-- Fails unless `key` is absent or has the type that `length_command`, such as LLEN or ZCARD, works on.
function validate.key_type(length_command, key)
  local checked = keys_of_right_type()
  checked[key] = checked[key] or call(length_command, key)
end

return validate
