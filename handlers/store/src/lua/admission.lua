-- Whether this run may write, and whether it may move money. Each is decided once, before the first call
-- that depends on it, and holds for the whole run.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("store.keys")
local per_run = require("store.per_run")
local phase = require("store.phase")
local refuse = require("store.refuse")
local store_record = require("store.store_record")
local writer = require("store.writer")

-- The store is new, or Redis has lost its data. Events must not go unrecorded because of that.
local function create_record()
  local known = batch.node().store
  local record =
    { format = known.format, partitions = known.partitions, id = known.id, ledger = known.ledger }
  record.placed_by_tag, record.server_id = known.placed_by_tag == 1 and 1, batch.node().server_id
  -- A journal that is still there shows that someone has deleted only the record.
  if call("EXISTS", keys.journal) == 0 then
    batch.was_emptied = batch.node().is_store_open
    record.went_back_at = batch.node().is_store_open and batch.now()
    if known.ledger then
      record.last_seq, record.phase = 0, "healing"
    end
  end
  store_record.write(record)
end

local function admit_writes()
  writer.require_writable()
  local record = store_record.for_writes()
  if not record.format then
    create_record()
  end
  local other_format = store_record.why_other_format()
  if batch.writer.replay or batch.writer.is_stale then
    refuse("Unavailable", "the batch has run before")
  elseif other_format then
    refuse("Unavailable", "%s", other_format)
  elseif record.phase == "deposed" then
    phase.require_serving()
  elseif record.paused_until and record.paused_until > batch.now() then
    refuse("Unavailable", "writes are paused for an export")
  elseif record.importing then
    refuse("Unavailable", "an import into this store has not finished")
  elseif (record.placed_by_tag or 0) ~= batch.placed_by_tag then
    refuse("Unavailable", "an import has changed how ids are placed, and this node is yet to see it")
  end
end

local function admit_money()
  admit_writes()
  phase.require_serving()
  local record, limit = store_record.for_money(), batch.backlog_limit
  if record.ledger then
    if batch.ledger_refusal then
      refuse("Unavailable", "%s", batch.ledger_refusal)
    elseif (record.backlog or 0) >= limit then
      refuse("Unavailable", "the ledger is behind: its backlog is at the limit of %d events", limit)
    end
    -- Events are appended at the end of the run, when it is too late to refuse their calls.
    call("XLEN", keys.journal)
  elseif batch.has_ledger and not record.last_seq then
    -- A store that has given its ledger up still has a position, so this is another one.
    refuse(
      "Unavailable",
      "Redis has a store that lacks this node's ledger: check --redis, or run `ranknode recover`"
    )
  end
end

-- By an operation's effect, the check that it must pass before it runs.
local CHECKS = { write = admit_writes, sometimes_money = admit_writes, money = admit_money }

-- By check.
local refusals = per_run.table()

local admission = {}

-- The refusal that operations with this effect get in this run. False if they may run.
function admission.refusal(effect)
  local check = CHECKS[effect]
  if not check then
    return false
  end
  local known = refusals()
  if known[check] == nil then
    local is_admitted, refusal = pcall(check)
    known[check] = not is_admitted and refusal
  end
  return known[check]
end

-- Raises that refusal, for an operation that only sometimes has `effect`.
function admission.enforce(effect)
  local refusal = admission.refusal(effect)
  return refusal and error(refusal)
end

-- Whether a read may expire what is due. If not, it shows that as expired, and a later run stores it so.
function admission.can_move_money()
  return not admission.refusal("money")
end

return admission
