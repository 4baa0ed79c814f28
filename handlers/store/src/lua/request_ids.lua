-- Ordinary request ids, each a key with its call's outcome. That is stored in the same run as the effect,
-- and a retry is given it.

local batch = require("store.batch")
local call = require("store.call")
local calls = require("store.calls")
local journal = require("store.journal")
local per_run = require("store.per_run")
local phase = require("store.phase")
local refuse = require("store.refuse")
local validate = require("store.validate")
local writer = require("store.writer")

local request_ids = {}

-- Whether any of the batch's ordinary requests is a retry. That is rare, and one command shows it.
local function has_retries()
  local requests, listed = batch.requests or {}, {}
  for position = 1, #requests / 4 do
    listed[position] = requests[4 * position - 2]
  end
  return listed[1] and select(2, pcall(call, "EXISTS", unpack(listed))) ~= 0
end

-- The requests that get their outcome in this run. `outcomes` has those by key, packed. `listed` has their
-- keys and their seconds to keep, in one flat list.
local new_requests = per_run.value(function()
  local outcomes, listed = {}, {}
  batch.finally("outcomes", function()
    for position = 1, #listed, 2 do
      local key = listed[position]
      call("SET", key, outcomes[key], "EX", listed[position + 1])
    end
  end)
  return { outcomes = outcomes, listed = listed, has_retries = has_retries() }
end)

-- Returns the result or the failure that is packed in `outcome`, or refuses the retry. An outcome has the
-- fingerprint false if the parameters of its call are not known.
local function unpack_outcome(key, outcome, fingerprint)
  if calls.may_next_move() then
    -- The outcome may be that of an entry which the ledger refuses.
    phase.require_serving()
  end
  local is_packed, first_fingerprint, succeeded, result = pcall(cmsgpack.unpack, outcome)
  if not (is_packed and (succeeded == true or succeeded == false and type(result) == "table")) then
    validate.fail(key, "it is not the outcome of a request")
  elseif first_fingerprint ~= fingerprint and first_fingerprint ~= false then
    refuse("Conflict", "this request_id was used before with other parameters")
  elseif not writer.can_confirm_earlier_writes() then
    local message = "the replicas cannot confirm this request's first try, so retry it later with the same "
      .. "request_id: Redis takes no writes: %s"
    refuse("OutcomeUnknown", message, writer.open().failure)
  elseif succeeded then
    return result
  end
  return nil, calls.as_failure(result)
end

-- Gives the next call the packed `outcome` that `key` has for it.
function request_ids.replay(key, outcome, fingerprint)
  local is_replayed, result, failure = pcall(unpack_outcome, key, outcome, fingerprint)
  if is_replayed then
    batch.replayed = batch.replayed or {}
    table.insert(batch.replayed, calls.skip(result, failure))
  else
    calls.fail_next(result)
  end
end

-- Runs the next call, whose request has no outcome yet. Returns whether it has one now.
local function run_new(new, key, fingerprint, seconds)
  local number, earlier_events = batch.call_number + 1, batch.event_count
  local could_move = batch.awaits_ledger and calls.may_next_move()
  calls.run_through(number)
  local failure = batch.failures[number]
  if failure and not calls.is_final(failure) then
    return false
  end
  local outcome = cmsgpack.pack(fingerprint, not failure, failure or batch.results[number])
  local listed = new.listed
  local count = #listed
  new.outcomes[key], listed[count + 1], listed[count + 2] = outcome, key, seconds
  if calls.is_journaled(could_move, earlier_events) then
    journal.add_request(number, key, outcome, seconds)
  end
  return true
end

-- Runs the next call unless `key` has its outcome, and stores that for `seconds`, which is text. Returns
-- whether it stores one.
function request_ids.run(key, fingerprint, seconds)
  local new = new_requests()
  local is_readable, outcome = true, new.outcomes[key]
  if not outcome then
    is_readable, outcome = pcall(call, "GET", key)
  end
  if not is_readable then
    calls.fail_next(outcome)
  elseif outcome then
    request_ids.replay(key, outcome, fingerprint)
  else
    return run_new(new, key, fingerprint, seconds)
  end
  return false
end

-- The same, for one of `batch.requests`.
function request_ids.run_listed(key, fingerprint, seconds)
  local new = new_requests()
  if new.has_retries or new.outcomes[key] then
    return request_ids.run(key, fingerprint, seconds)
  end
  return run_new(new, key, fingerprint, seconds)
end

return request_ids
