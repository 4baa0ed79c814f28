-- Runs a batch, at most once however often it is sent.
--
-- Replies {packed results, packed report}, or with the text of a failure. The results are the notes, and then
-- a value for every call. A note is {call's number, code, message} for a failure, and has the code 0 for an
-- outcome that is replayed. The report is the `Report` of attempt.rs.

local batch = require("store.batch")
local calls = require("store.calls")

-- Above this size, the reads after the last write are not remembered for a replay, which makes them again.
-- Earlier reads must be, or they would see later writes. The node bounds their rows.
local REMEMBERED_BYTES = 16384

local size, results = batch.size, calls.results

-- Adds the notes of the first `count` calls to the list `notes`, and returns that.
local function add_notes(notes, count)
  for number, failure in pairs(calls.failures) do
    notes[#notes + 1] = number <= count and { number, failure.code, failure.message } or nil
  end
  for _, number in ipairs(calls.replayed) do
    notes[#notes + 1] = { number, 0, "" }
  end
  return notes
end

local function pack_first(count)
  return cmsgpack.pack(add_notes({}, count), unpack(results, 1, count))
end

-- Runs every call, and those with a request id at most once for that.
local function run_calls()
  local requests, spans, request_at, span_at = batch.requests, batch.spans, 1, 1
  local request_ids = requests[1] and require("store.request_ids")
  while requests[request_at] or spans[span_at] do
    local number, span = requests[request_at], spans[span_at]
    if span and (not number or span[1] < number) then
      calls.run_through(span[1] - 1)
      require("store.request_log").run(unpack(span))
      span_at = span_at + 1
    else
      calls.run_through(number - 1)
      request_ids.run_listed(requests[request_at + 1], requests[request_at + 2], requests[request_at + 3])
      request_at = request_at + 4
    end
  end
  calls.run_through(size)
end

-- This and `replay` return the reply, and the name of the journal entry that its movements wait for.
local function run()
  run_calls()
  batch.finish()
  local reply, entry =
    pack_first(size), batch.awaits_ledger and calls.may_any_move and calls.awaited_entry() or ""
  if batch.writer then
    local kept = #reply <= REMEMBERED_BYTES and size or calls.last_write()
    batch.writer.remember(cmsgpack.pack(kept, entry) .. (kept == size and reply or pack_first(kept)))
  end
  return reply, entry
end

local function replay(remembered)
  local offset, kept, entry = cmsgpack.unpack_limit(remembered, 2)
  local reply = remembered:sub(offset + 1)
  if kept < size then
    local results_at, notes = cmsgpack.unpack_one(reply)
    for _ = 1, kept do
      calls.skip()
    end
    calls.run_through(size)
    reply = cmsgpack.pack(add_notes(notes, size))
      .. reply:sub(results_at + 1)
      .. cmsgpack.pack(unpack(results, kept + 1, size))
  end
  batch.writer.remember()
  return reply, entry
end

local function main()
  local writer
  for _, operation in ipairs(batch.operations) do
    writer = writer or operation[2] ~= "read" and require("store.writer")
  end
  if writer and writer.is_stale then
    return redis.error_reply("STALE a later batch has run")
  end
  calls.load_operations()
  local is_replay = writer and writer.replay
  local reply, awaited_entry = (is_replay and replay or run)(is_replay)
  local is_unconfirmable = is_replay and not writer.can_confirm_earlier_writes()

  -- A read that expires something loads the writer. Without one, a probe shows whether this is a replica.
  writer = batch.writer or { failure = require("store.probe_write")() }
  local report = {
    writer.has_written or false,
    is_unconfirmable or false,
    writer.is_damaged or false,
    awaited_entry,
    batch.was_emptied or false,
    writer.failure or "",
    batch.skipped_failure and calls.as_failure(batch.skipped_failure).message or "",
  }
  return { reply, cmsgpack.pack(report) }
end

return function()
  -- To the node, an error reply means that nothing ran. So none may escape from a run that has begun.
  local succeeded, reply = pcall(main)
  return succeeded and reply or calls.as_failure(reply).message
end
