-- Runs a batch, at most once however often it is sent.
--
-- Replies with the fields of the `Report` of attempt.rs and with the outcomes, each as packed values. The
-- outcomes are the notes, and then a result for every call. A note is {call's number, code, message} for a
-- failure, and has the code 0 for an outcome that is replayed. A run that fails replies with the cause.

local batch = require("store.batch")
local calls = require("store.calls")
local request_ids = require("store.request_ids")
local request_log = require("store.request_log")
local writer = require("store.writer")

local pack = cmsgpack.pack

-- Above this size, the reads after the last write are not remembered for a replay, which makes them again.
-- Earlier reads must be, or they would see later writes. The node bounds their rows.
local REMEMBERED_BYTES = 16384

local NONE = {}

-- Adds the notes of the first `count` calls to the list `notes`, and returns that.
local function add_notes(notes, count)
  for number, failure in pairs(batch.failures) do
    notes[#notes + 1] = number <= count and { number, failure.code, failure.message } or nil
  end
  for _, number in ipairs(batch.replayed or NONE) do
    notes[#notes + 1] = { number, 0, "" }
  end
  return notes
end

local function pack_first(count)
  local notes = (batch.replayed or next(batch.failures)) and add_notes({}, count) or NONE
  return pack(notes, unpack(batch.results, 1, count))
end

-- Runs the calls up to the last that has a request id, and each of those at most once for its id.
local function run_calls_with_ids()
  local requests, spans, request_at, span_at = batch.requests or NONE, batch.spans or NONE, 1, 1
  while requests[request_at] or spans[span_at] do
    local number, span = requests[request_at], spans[span_at]
    if span and (not number or span[1] < number) then
      calls.run_through(span[1] - 1)
      request_log.run(unpack(span))
      span_at = span_at + 1
    else
      if batch.call_number < number - 1 then
        calls.run_through(number - 1)
      end
      request_ids.run_listed(requests[request_at + 1], requests[request_at + 2], requests[request_at + 3])
      request_at = request_at + 4
    end
  end
end

-- This and `replay` return the outcomes, and the name of the journal entry that the movements wait for.
local function run(may_move)
  local size = batch.size
  if batch.requests or batch.spans then
    run_calls_with_ids()
  end
  calls.run_through(size)
  batch.take_last_steps()
  local outcomes, entry = pack_first(size), may_move and batch.awaits_ledger and calls.awaited_entry() or ""
  -- A read that expires something has opened the writer too. If it finds that it has run before, it changes
  -- nothing, and what that run stored stays.
  if batch.writer and batch.writer.replay then
    writer.remember(unpack(batch.writer.replay))
  elseif batch.writer then
    local kept = #outcomes <= REMEMBERED_BYTES and size or calls.last_write()
    writer.remember(kept, entry, kept == size and outcomes or pack_first(kept))
  end
  return outcomes, entry
end

local function replay(kept, entry, outcomes)
  writer.remember(kept, entry, outcomes)
  if kept < batch.size then
    local results_at, notes = cmsgpack.unpack_one(outcomes)
    for _ = 1, kept do
      calls.skip()
    end
    calls.run_through(batch.size)
    outcomes = pack(add_notes(notes, batch.size))
      .. outcomes:sub(results_at + 1)
      .. pack(unpack(batch.results, kept + 1, batch.size))
  end
  return outcomes, entry
end

local function main(...)
  batch.open(...)
  local may_move, may_write = calls.effects()
  local earlier = may_write and writer.open() or NONE
  if earlier.is_stale then
    return { err = "STALE a later batch has run" }
  end
  calls.admit_operations()
  local outcomes, awaited_entry
  if earlier.replay then
    outcomes, awaited_entry = replay(unpack(earlier.replay))
  else
    outcomes, awaited_entry = run(may_move)
  end
  local is_unconfirmable = earlier.replay and not writer.can_confirm_earlier_writes() or false
  local own = batch.writer or NONE
  local failure, skipped = own.failure or batch.write_refusal, batch.skipped_failure
  local trouble = (failure or skipped or batch.was_emptied)
      and {
        is_unconfirmable,
        own.is_damaged or false,
        batch.was_emptied,
        failure or "",
        skipped and calls.as_failure(skipped).message or "",
      }
    or nil
  return { pack(own.has_written or false, awaited_entry, trouble), outcomes }
end

-- The arguments are those of `batch.open`.
return function(...)
  -- To the node, an error reply means that nothing ran. So none may escape from a run that has begun.
  local succeeded, reply = pcall(main, ...)
  return succeeded and reply or calls.as_failure(reply).message
end
