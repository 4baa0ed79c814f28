-- Whether Redis lets this user do all that ranknode needs. Each function returns the cause if not.
--
-- A command that is denied in the middle of a call would leave half of a write. An ACL can change under an
-- open connection, so every run that writes checks the commands first.

local batch = require("store.batch")
local keys = require("store.keys")

-- Each is {a command, its least number of arguments}.
local COMMANDS = require("commands")
local KEY_STARTS = require("key_starts")

local check = redis.acl_check_cmd

local permissions = {}

-- Redis's check raises an error for a command that it lacks, as it does after rename-command.
local function passes(...)
  local is_known, is_allowed = pcall(check, ...)
  return is_known and is_allowed
end

local function denied(what)
  return string.format("this Redis user may not %s: docs/storage.md has an ACL rule that works", what)
end

-- `chosen` has a byte for each command, which is its position in `COMMANDS`.
local function why_commands_denied(chosen)
  local arguments, positions = { batch.declared_key, "0", "0", "0" }, { chosen:byte(1, -1) }
  for index = 1, #positions do
    local command = COMMANDS[positions[index]]
    local is_known, is_allowed = pcall(check, command[1], unpack(arguments, 1, command[2]))
    if not (is_known and is_allowed) then
      return denied("run " .. command[1])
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
    if not passes("SET", keys[family], "", "GET") then
      return denied("read and write the keys " .. keys[family] .. "*")
    end
  end
end

-- Covers every command of the library, the keys, and the commands that the node itself sends.
function permissions.why_any_denied()
  return why_commands_denied(COMMANDS.used)
    or why_keys_denied()
    or not passes("FUNCTION", "LOAD", "") and denied("run FUNCTION LOAD")
    or batch.awaits_replicas and not passes("WAIT", "0", "0") and denied("run WAIT")
    or nil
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
