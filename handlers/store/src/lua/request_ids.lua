-- Ordinary request ids, each a key with its call's outcome. That is stored in the same run as the effect,
-- and a retry is given it.

local batch = require("store.batch")
local calls = require("store.calls")

local request_ids = {}

local results, failures = calls.results, calls.failures

-- By key, the packed outcomes of this run. And in one flat list, their keys and their seconds to keep.
local outcomes, new_requests, new_count = {}, {}, 0

-- One command shows whether any of the batch's requests is a retry, which is rare.
local has_retries = false
if batch.requests[1] then
  local listed = {}
  for position = 1, #batch.requests / 4 do
    listed[position] = batch.requests[4 * position - 2]
  end
  has_retries = redis.pcall("EXISTS", unpack(listed)) ~= 0
end

batch.finally("outcomes", function()
  for position = 1, new_count, 2 do
    local key = new_requests[position]
    redis.call("SET", key, outcomes[key], "EX", new_requests[position + 1])
  end
end)

-- Returns the result or the failure that is packed in `outcome`, or refuses the retry. An outcome has the
-- fingerprint false if the parameters of its call are not known.
local function unpack_outcome(key, outcome, fingerprint)
  local refuse, writer = require("store.refuse"), require("store.writer")
  if calls.may_next_move() then
    -- The outcome may be that of an entry which the ledger refuses.
    require("store.phase").require_serving()
  end
  local is_packed, first_fingerprint, succeeded, result = pcall(cmsgpack.unpack, outcome)
  if not (is_packed and (succeeded == true or succeeded == false and type(result) == "table")) then
    require("store.validate").fail(key, "it is not the outcome of a request")
  elseif first_fingerprint ~= fingerprint and first_fingerprint ~= false then
    refuse("Conflict", "this request_id was used before with other parameters")
  elseif not writer.can_confirm_earlier_writes() then
    local message = "the replicas cannot confirm this request's first try, so retry it later with the same "
      .. "request_id: Redis takes no writes: %s"
    refuse("OutcomeUnknown", message, writer.failure)
  elseif succeeded then
    return result
  end
  return nil, calls.as_failure(result)
end

-- Gives the next call the packed `outcome` that `key` has for it.
function request_ids.replay(key, outcome, fingerprint)
  local is_replayed, result, failure = pcall(unpack_outcome, key, outcome, fingerprint)
  if is_replayed then
    table.insert(calls.replayed, calls.skip(result, failure))
  else
    calls.skip(nil, calls.as_failure(result))
  end
end

-- Runs the next call, whose request has no outcome yet. Returns whether it has one now.
local function run_new(key, fingerprint, seconds)
  local number, earlier_events, could_move = batch.call_number + 1, batch.event_count, calls.may_next_move()
  calls.run_through(number)
  local failure = failures[number]
  if failure and not calls.is_final(failure) then
    return false
  end
  local outcome = cmsgpack.pack(fingerprint, not failure, failure or results[number])
  outcomes[key], new_requests[new_count + 1], new_requests[new_count + 2] = outcome, key, seconds
  new_count = new_count + 2
  if calls.is_journaled(could_move, earlier_events) then
    require("store.journal").add_request(number, key, outcome, seconds)
  end
  return true
end

-- Runs the next call unless `key` has its outcome, and stores that for `seconds`, which is text. Returns
-- whether it stores one.
function request_ids.run(key, fingerprint, seconds)
  local is_readable, outcome = true, outcomes[key]
  if not outcome then
    is_readable, outcome = pcall(require("store.call"), "GET", key)
  end
  if not is_readable then
    calls.skip(nil, calls.as_failure(outcome))
  elseif outcome then
    request_ids.replay(key, outcome, fingerprint)
  else
    return run_new(key, fingerprint, seconds)
  end
  return false
end

-- The same, for one of `batch.requests`.
function request_ids.run_listed(key, fingerprint, seconds)
  if has_retries or outcomes[key] then
    return request_ids.run(key, fingerprint, seconds)
  end
  return run_new(key, fingerprint, seconds)
end

return request_ids
