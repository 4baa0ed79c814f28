-- Runs a function all or none. Redis rolls nothing back, so each change is preceded by a note of how to take
-- it back, and after a failure the notes are followed from the last to the first.
--
-- Three things can change, and each is put back in its own way:
--   Redis             inverses.lua makes the notes, for every command that passes the gate
--   caches of Redis   they are forgotten, and read again
--   what the run has yet to store, such as a record or an event
--                     its module calls `undo.keep` or `undo.note`, whenever `batch.undo` is set
--
-- A note is a list of a function and its arguments.

local batch = require("store.batch")
local gate = require("store.gate")
local inverses = require("store.inverses")
local per_run = require("store.per_run")

local pass, NOTE_OF = gate.pass, inverses.NOTE_OF

local undo = {}

-- Has `take_back` called with these arguments if the present call is undone.
function undo.note(take_back, first, second)
  local log = batch.undo
  log[#log + 1] = { take_back, first, second }
end

local function put_back(fields, copy)
  for name in pairs(fields) do
    fields[name] = nil
  end
  for name, value in pairs(copy) do
    fields[name] = value
  end
end

-- Gives a table the fields that it has now if the present call is undone. Tables within it are not copied.
function undo.keep(fields)
  local log = batch.undo
  if not log[fields] then
    local copy = {}
    for name, value in pairs(fields) do
      copy[name] = value
    end
    log[fields], log[#log + 1] = true, { put_back, fields, copy }
  end
end

local function intercept(...)
  local note = NOTE_OF[...]
  return note and note(batch.undo, select(2, ...)) or pass(...)
end

-- As `pcall(work, argument)`, but a failure has changed nothing.
function undo.attempt(work, argument)
  local log, event_count = { has_written = false, asides = false }, batch.event_count
  batch.undo = log
  gate.intercept(intercept)
  local succeeded, result = pcall(work, argument)
  gate.intercept(nil)
  batch.undo = false
  if succeeded then
    inverses.drop_asides(log)
    return true, result
  end
  for position = #log, 1, -1 do
    local note = log[position]
    note[1](note[2], note[3], note[4])
  end
  batch.event_count = event_count
  if log.has_written then
    per_run.forget_caches()
  end
  return false, result
end

return undo
