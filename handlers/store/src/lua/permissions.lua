-- Whether Redis lets this user do all that ranknode needs. Each function returns the cause if not.
--
-- A command that is denied in the middle of a call would leave half of a write. An ACL can change under an
-- open connection, so every run that writes checks the commands first.

local batch = require("store.batch")
local codes = require("codes")
local keys = require("store.keys")
local memo = require("store.memo")
local per_run = require("store.per_run")

-- Each is {a command, its least number of arguments}.
local COMMANDS = require("commands")
local KEY_STARTS = require("key_starts")

local check = redis.acl_check_cmd

local permissions = {}

-- Redis's check raises an error for a command that it lacks, as it does after rename-command.
local function passes(...)
  local is_known, is_allowed = pcall(...)
  return is_known and is_allowed
end

local function denied(what)
  return string.format("this Redis user may not %s: docs/storage.md has an ACL rule that works", what)
end

-- A choice of commands has a byte for each, which is its position in `COMMANDS`. For each choice, this has
-- the commands' names in a list for each least number of arguments, from 0.
local names_by_arity = memo(function(choice)
  local names = { {}, {}, {}, {}, {} }
  for _, position in ipairs({ choice:byte(1, -1) }) do
    table.insert(names[COMMANDS[position][2] + 1], COMMANDS[position][1])
  end
  return names
end)

-- Redis checks a command only if it is given enough arguments. Every batch that writes comes here, and a loop
-- for each number of arguments is far quicker than `unpack`.
local function is_choice_allowed(choice)
  local key, is_allowed = batch.declared_key, true
  local with_none, with_one, with_two, with_three, with_four = unpack(names_by_arity[choice])
  for position = 1, #with_none do
    is_allowed = is_allowed and check(with_none[position])
  end
  for position = 1, #with_one do
    is_allowed = is_allowed and check(with_one[position], key)
  end
  for position = 1, #with_two do
    is_allowed = is_allowed and check(with_two[position], key, key)
  end
  for position = 1, #with_three do
    is_allowed = is_allowed and check(with_three[position], key, "0", "0")
  end
  for position = 1, #with_four do
    is_allowed = is_allowed and check(with_four[position], key, "0", "0", "0")
  end
  return is_allowed
end

local function why_commands_denied(choice)
  if passes(is_choice_allowed, choice) then
    return nil
  end
  for one in choice:gmatch(".") do
    if not passes(is_choice_allowed, one) then
      return denied("run " .. COMMANDS[one:byte()][1])
    end
  end
end

-- Covers the commands that this batch may run.
function permissions.why_batch_denied()
  return why_commands_denied(batch.commands)
end

local function why_keys_denied()
  for family in pairs(KEY_STARTS) do
    -- SET with GET needs the right to read its key as well as to write it.
    if not passes(check, "SET", keys[family], "", "GET") then
      return denied("read and write the keys " .. keys[family] .. "*")
    end
  end
end

-- Covers every command of the library, the keys, and the commands that the node itself sends.
permissions.why_any_denied = per_run.value(function()
  return why_commands_denied(COMMANDS.used)
    or why_keys_denied()
    or not passes(check, "FUNCTION", "LOAD", "") and denied("run FUNCTION LOAD")
    or batch.awaits_replicas and not passes(check, "WAIT", "0", "0") and denied("run WAIT")
    or false
end)

-- Takes the failure of something that precedes a call's writes, and whose commands were not checked. If a
-- denial may be its cause, it returns a refusal that names the denial, and otherwise the failure.
function permissions.explain(failure)
  local denial = failure.code == codes.Internal and permissions.why_any_denied()
  return denial and { code = codes.Unavailable, message = denial } or failure
end

-- Why this user cannot run the command with these arguments, or nil. Trying it would leave a denial in
-- Redis's ACL log.
function permissions.why_not(command, ...)
  local is_known, is_allowed = pcall(check, command, ...)
  return not is_known and "this Redis has no " .. command
    or not is_allowed and "this Redis user may not run " .. command
    or nil
end

return permissions
