-- Runs the batch's calls in order, and keeps their outcomes. One call's failure harms no other.

local batch = require("store.batch")

local pcall, unpack = pcall, unpack

-- results, failures: by call's number. A failure is {code, message}, and `is_temporary` if it is not to be
-- remembered. replayed: the numbers of the calls whose outcome is that of an earlier request.
local results, failures, replayed = {}, {}, {}
local calls = { results = results, failures = failures, replayed = replayed }

local list, functions, arities = batch.calls, {}, {}

-- Where the next call starts in `list`.
local next_position = 1

-- An error that was raised, as {code, message}.
function calls.as_failure(raised)
  if type(raised) == "table" and raised.code then
    return raised
  end
  local cause = type(raised) == "table" and raised.err or raised
  return { code = require("codes").Internal, message = "the call failed in Redis: " .. tostring(cause) }
end

-- Whether a failure is the request's outcome for good. Any other invites another try.
function calls.is_final(failure)
  return failure.code < require("codes").Unavailable and not failure.is_temporary
end

-- By an operation's effect, the admission that it needs before it runs.
local ADMISSIONS = { write = "write", sometimes_money = "write", money = "money" }

local function may_move(operation)
  return operation[2] == "money" or operation[2] == "sometimes_money"
end

-- Whether the next call may move money, stock or a prize.
function calls.may_next_move()
  return may_move(batch.operations[list[next_position]])
end

-- The name of the journal entry that the ledger must have before a movement is answered now, or false. The
-- run's own entry counts only once `batch.finish` has made it.
function calls.awaited_entry()
  local is_readable, record = pcall(require("store.store_record").read)
  return is_readable and (record.backlog or 0) > 0 and record.tip or false
end

-- Whether the request id of a call that has just run belongs in the journal. It does if the call made events,
-- or its outcome may rest on events that the ledger could still refuse.
function calls.is_journaled(could_move, earlier_events)
  return batch.event_count > earlier_events
    or could_move
      and batch.awaits_ledger
      and (batch.event_count > 0 or calls.awaited_entry() and not require("store.admission").refusal("money"))
end

function calls.load_operations()
  for position, operation in ipairs(batch.operations) do
    local admission = ADMISSIONS[operation[2]]
    local refusal = admission and require("store.admission").refusal(admission)
    calls.may_any_move = calls.may_any_move or may_move(operation)
    arities[position] = operation[3]
    functions[position] = not refusal and require(operation[1]) or function()
      error(refusal)
    end
  end
end

local function run_until_failure(last)
  for number = batch.call_number + 1, last do
    local at = next_position
    local operation = list[at]
    local arity = arities[operation]
    batch.call_number, next_position = number, at + arity + 1
    if arity <= 3 then
      -- A function ignores arguments that it does not take, and this is quicker than `unpack`.
      results[number] = functions[operation](list[at + 1], list[at + 2], list[at + 3])
    else
      results[number] = functions[operation](unpack(list, at + 1, at + arity))
    end
  end
end

-- Runs the calls that are still to run, up to the one numbered `last`.
function calls.run_through(last)
  while batch.call_number < last do
    local succeeded, raised = pcall(run_until_failure, last)
    if not succeeded then
      failures[batch.call_number] = calls.as_failure(raised)
    end
  end
end

-- Passes over the next call, and gives it this result or this failure. Returns its number.
function calls.skip(result, failure)
  local number = batch.call_number + 1
  batch.call_number, next_position = number, next_position + arities[list[next_position]] + 1
  results[number], failures[number] = result, failure
  return number
end

-- The number of the last call that is not a read.
function calls.last_write()
  local last, at = 0, 1
  for number = 1, batch.size do
    local operation = list[at]
    last = batch.operations[operation][2] ~= "read" and number or last
    at = at + arities[operation] + 1
  end
  return last
end

return calls
