-- Runs the batch's calls in order, and keeps their outcomes. One call's failure harms no other.

local admission = require("store.admission")
local batch = require("store.batch")
local codes = require("codes")
local permissions = require("store.permissions")
local store_record = require("store.store_record")

-- An operation's place in `batch.operations` has its name, and then its function once it is admitted. Its
-- other values are this far behind.
local EFFECT, ARITY, NEXT = 1, 2, 3

local MAY_MOVE = { money = true, sometimes_money = true }

local calls = {}

local IS_CODE = {}
for _, code in pairs(codes) do
  IS_CODE[code] = true
end

-- An error that was raised, as {code, message}. A team's own Lua may raise anything.
function calls.as_failure(raised)
  if type(raised) == "table" and IS_CODE[raised.code] and type(raised.message) == "string" then
    return raised
  end
  return { code = codes.Internal, message = "the call failed in Redis: " .. tostring(raised) }
end

-- Whether a failure is the request's outcome for good. Any other invites another try.
function calls.is_final(failure)
  return failure.code < codes.Unavailable and not failure.is_temporary
end

-- Whether the next call may move money, stock or a prize.
function calls.may_next_move()
  return MAY_MOVE[batch.operations[batch.calls[batch.next_position] + EFFECT]]
end

-- Whether any call may do so, and whether any is not a read.
function calls.effects()
  local operations, may_move, may_write = batch.operations, false, false
  for place = 1, #operations, NEXT do
    local effect = operations[place + EFFECT]
    may_move, may_write = may_move or MAY_MOVE[effect], may_write or effect ~= "read"
  end
  return may_move, may_write
end

-- The name of the journal entry that the ledger must have before a movement is answered now, or false. The
-- run's own entry counts only once the batch's last steps have made it.
function calls.awaited_entry()
  local is_readable, record = pcall(store_record.for_money)
  return is_readable and (record.backlog or 0) > 0 and record.tip or false
end

-- Whether the request id of a call that has just run belongs in the journal. It does if the call made events,
-- or its outcome may rest on events that the ledger could still refuse.
function calls.is_journaled(could_move, earlier_events)
  return batch.event_count > earlier_events
    or could_move
      and batch.awaits_ledger
      and (batch.event_count > 0 or calls.awaited_entry() and not admission.refusal("money"))
end

-- Gives each operation its function, or one that refuses its calls.
function calls.admit_operations()
  local operations = batch.operations
  for place = 1, #operations, NEXT do
    local refusal = admission.refusal(operations[place + EFFECT])
    operations[place] = not refusal and require(operations[place]) or function()
      error(refusal)
    end
  end
end

local function run_until_failure(last)
  local list, operations, results, at = batch.calls, batch.operations, batch.results, batch.next_position
  for number = batch.call_number + 1, last do
    local place = list[at]
    local following = at + operations[place + ARITY] + 1
    batch.call_number, batch.next_position = number, following
    if following <= at + 4 then
      -- A function ignores arguments that it does not take, and this is quicker than `unpack`.
      results[number] = operations[place](list[at + 1], list[at + 2], list[at + 3])
    else
      results[number] = operations[place](unpack(list, at + 1, following - 1))
    end
    at = following
  end
end

-- Runs the calls that are still to run, up to the one numbered `last`.
function calls.run_through(last)
  while batch.call_number < last do
    local succeeded, raised = pcall(run_until_failure, last)
    if succeeded then
      return
    end
    batch.failures[batch.call_number] = calls.as_failure(raised)
  end
end

-- Passes over the next call, and gives it this result or this failure. Returns its number.
function calls.skip(result, failure)
  local number, at = batch.call_number + 1, batch.next_position
  batch.call_number, batch.next_position = number, at + batch.operations[batch.calls[at] + ARITY] + 1
  batch.results[number], batch.failures[number] = result, failure
  return number
end

-- Passes over the next call, since `raised` has kept it from being run.
function calls.fail_next(raised)
  calls.skip(nil, permissions.explain(calls.as_failure(raised)))
end

-- The number of the last call that is not a read.
function calls.last_write()
  local last, at = 0, 1
  for number = 1, batch.size do
    local place = batch.calls[at]
    last = batch.operations[place + EFFECT] ~= "read" and number or last
    at = at + batch.operations[place + ARITY] + 1
  end
  return last
end

return calls
