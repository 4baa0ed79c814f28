-- Whether this run may write, and whether it may move money. Each is decided once, before the first call
-- that depends on it, and holds for the whole run.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("store.keys")
local limits = require("limits")
local per_run = require("store.per_run")
local permissions = require("store.permissions")
local phase = require("store.phase")
local refuse = require("store.refuse")
local store_record = require("store.store_record")
local undo = require("store.undo")
local writer = require("store.writer")

-- The store is new, or Redis has lost its data. Events must not go unrecorded because of that.
local function create_record()
  local known, denial = batch.node().store, permissions.why_any_denied()
  if denial then
    refuse("Unavailable", "%s", denial)
  end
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
  local own = writer.require_writable()
  local record = store_record.for_writes()
  if not record.format then
    create_record()
  end
  local other_format = (record.upgrading_from or record.format ~= limits.FORMAT)
    and store_record.why_other_format()
  if own.replay or own.is_stale then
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

local function refusal_of(check)
  local is_admitted, refusal = pcall(check)
  return not is_admitted and permissions.explain(refusal)
end

local write_refusal = per_run.value(function()
  return refusal_of(admit_writes)
end)

local money_refusal = per_run.value(function()
  return write_refusal() or refusal_of(admit_money)
end)

local admission = {}

-- The refusal that operations with this effect get in this run. False if they may run.
function admission.refusal(effect)
  if effect == "money" then
    return money_refusal()
  end
  return (effect == "write" or effect == "sometimes_money") and write_refusal()
end

-- Raises that refusal, for an operation that only sometimes has `effect`.
function admission.enforce(effect)
  local refusal = admission.refusal(effect)
  return refusal and error(refusal)
end

-- Whether a read may expire what is due. If not, it shows that as expired, and a later run stores it so.
function admission.can_move_money()
  -- An expiry is the one write that may come before a refusal.
  undo.resume_noting()
  return not admission.refusal("money")
end

return admission
