-- Numbered request ids, whose outcomes are appended to a log for each block of a session's numbers.
--
-- A log ends with the highest number that it has seen, so calls with higher ones are new without a look-up.
-- Any other call is searched for, and if it is new it gets the key of an ordinary id. A log therefore has
-- each number at most once. A log must outlive those keys, or their numbers would seem new again.
--
-- A log is a run of segments, each these packed values:
--   expires_at  when its requests are forgotten
--   ids         for each call, the `id` of a `RequestKey` in request_key.rs
--   failures    {call's index from 1, code, message} for each call that failed
--   results     packed: a value for each call
--   trailer     the time until which the key is kept, and the highest number's place in the block

local batch = require("store.batch")
local call = require("store.call")
local calls = require("store.calls")
local codes = require("codes")
local journal = require("store.journal")
local keys = require("store.keys")
local per_run = require("store.per_run")
local request_ids = require("store.request_ids")
local store_record = require("store.store_record")
local util = require("store.util")
local validate = require("store.validate")

-- An id is the bytes of its ordinary key, and then its fingerprint.
local ID_BYTES, KEY_BYTES, ID_FIELDS = 22, 18, ">I2I4I4I4I4I4"
local TRAILER, PACKED_TRAILER = ">I6B", ">BI6B"
local TRAILER_MARK, PACKED_TRAILER_BYTES = 0xa7, 8

-- A key is kept this much longer than it must be, so that its expiry is seldom moved.
local SPARE_MS = 5000

local request_log = {}

local function store(logs)
  for key, log in pairs(logs) do
    if log.appended ~= "" then
      call("APPEND", key, log.appended)
    end
    if log.kept_until > log.was_kept_until then
      local condition = log.was_kept_until == 0 and "NX" or "GT"
      call("PEXPIREAT", key, util.digits(log.kept_until), condition)
    end
  end
end

-- By key: {highest, kept_until, was_kept_until, appended}, and `stored` once that has been read.
local open_logs = per_run.value(function()
  local logs = {}
  batch.finally("outcomes", function()
    store(logs)
  end)
  return logs
end)

local function fail(key)
  validate.fail(key, "it is not a log of requests")
end

local function open(key)
  local tail = call("GETRANGE", key, "-8", "-1")
  local mark, kept_until, highest = TRAILER_MARK, 0, -1
  if tail ~= "" then
    if #tail ~= PACKED_TRAILER_BYTES then
      fail(key)
    end
    mark, kept_until, highest = struct.unpack(PACKED_TRAILER, tail)
  end
  if mark ~= TRAILER_MARK then
    fail(key)
  end
  local log = { highest = highest, kept_until = kept_until, was_kept_until = kept_until, appended = "" }
  open_logs()[key] = log
  return log
end

local function keep_until(log, time)
  if time > log.kept_until then
    log.kept_until = time + SPARE_MS
  end
end

local function append(log, highest, expires_at, ids, failures, results)
  log.highest = highest
  local trailer = struct.pack(TRAILER, log.kept_until, highest)
  log.appended = log.appended .. cmsgpack.pack(expires_at, ids, failures, results, trailer)
end

-- The key that the call at `index` of `ids` has as an ordinary id, and its fingerprint.
local function ordinary_key(ids, index)
  local a, b, c, d, e, fingerprint = struct.unpack(ID_FIELDS, ids, (index - 1) * ID_BYTES + 1)
  return keys.request .. string.format("%04x%08x%08x%08x%08x", a, b, c, d, e), fingerprint
end

-- The outcome of the call at `index` of a segment, packed as request_ids.lua does. Nil if it has none.
local function outcome_in(ids, failures, results, index)
  local _, fingerprint = ordinary_key(ids, index)
  for _, noted in ipairs(failures) do
    if noted[1] == index then
      local failure = { code = noted[2], message = noted[3] }
      return calls.is_final(failure) and cmsgpack.pack(fingerprint, false, failure) or nil
    end
  end
  return cmsgpack.pack(fingerprint, true, (select(index, cmsgpack.unpack(results))))
end

local function search_segments(text, wanted)
  local offset = text:find(wanted, 1, true) and 0 or -1
  while offset ~= -1 do
    local expires_at, ids, failures, results
    offset, expires_at, ids, failures, results = cmsgpack.unpack_limit(text, 5, offset)
    local start = ids:find(wanted, 1, true)
    if start and start % ID_BYTES == 1 and expires_at > batch.now() then
      return outcome_in(ids, failures, results, (start - 1) / ID_BYTES + 1)
    end
  end
end

-- The packed outcome that the log has for the call at `index` of `ids`, or nil.
local function search(key, log, ids, index)
  log.stored = log.stored or call("GET", key) or ""
  local wanted = ids:sub((index - 1) * ID_BYTES + 1, (index - 1) * ID_BYTES + KEY_BYTES)
  local is_readable, outcome = pcall(search_segments, log.stored .. log.appended, wanted)
  if not is_readable then
    fail(key)
  end
  return outcome
end

-- Runs calls that may be retries, one by one.
local function run_each(count, key, log, highest, seconds, ids)
  local seconds_text = util.digits(seconds)
  for index = 1, count do
    local request_key, fingerprint = ordinary_key(ids, index)
    local is_readable, outcome = pcall(search, key, log, ids, index)
    if not is_readable then
      calls.fail_next(outcome)
    elseif outcome then
      request_ids.replay(key, outcome, fingerprint)
    elseif request_ids.run(request_key, fingerprint, seconds_text) then
      keep_until(log, batch.now() + seconds * 1000)
      if highest > log.highest then
        append(log, highest, 0, "", {}, "")
      end
    end
  end
end

-- Runs calls that are known to be new, and logs them together.
local function run_new(first, last, key, log, highest, seconds, ids)
  local earlier_events, could_move, failures, unremembered = batch.event_count, calls.may_next_move(), {}, 0
  calls.run_through(last)
  if next(batch.failures) then
    for number = first, last do
      local failure = batch.failures[number]
      if failure and calls.is_final(failure) then
        failures[#failures + 1] = { number - first + 1, failure.code, failure.message }
      elseif failure then
        failures[#failures + 1] = { number - first + 1, codes.Unavailable, "" }
        unremembered = unremembered + 1
      end
    end
  end
  if unremembered <= last - first then
    local expires_at, results =
      batch.now() + seconds * 1000, cmsgpack.pack(unpack(batch.results, first, last))
    keep_until(log, expires_at)
    append(log, highest, expires_at, ids, failures, results)
    if calls.is_journaled(could_move, earlier_events) then
      journal.add_span(key, first, seconds, ids, failures, results)
    end
  end
end

local function has_ordinary_key(count, ids)
  local listed = {}
  for index = 1, count do
    listed[index] = ordinary_key(ids, index)
  end
  return select(2, pcall(call, "EXISTS", unpack(listed))) ~= 0
end

-- Returns the log, and whether an id may have a key that the log has not seen.
local function prepare(key)
  local ordinary_ids_until = store_record.for_numbered_ids().ordinary_ids_until or 0
  return open_logs()[key] or open(key), ordinary_ids_until > batch.now()
end

-- Runs a span: the calls from `first` to `last`, whose numbers rise from `lowest` to `highest` within the
-- block of the log `key`. Each is to be remembered for `seconds`.
function request_log.run(first, last, key, lowest, highest, seconds, ids)
  local count, is_ready, log, may_have_keys = last - first + 1, pcall(prepare, key)
  if not is_ready then
    for _ = 1, count do
      calls.fail_next(log)
    end
  elseif lowest > log.highest and not (may_have_keys and has_ordinary_key(count, ids)) then
    run_new(first, last, key, log, highest, seconds, ids)
  else
    run_each(count, key, log, highest, seconds, ids)
  end
end

return request_log
