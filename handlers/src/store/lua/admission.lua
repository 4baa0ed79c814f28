-- Whether this run may write, and whether it may move money. Both hold for the whole run.

local batch = require("store.batch")
local keys = require("keys")
local writer = require("store.writer")

local known = batch.node.store
local format, ledger, backlog, paused_until, importing, is_restored = unpack(
  redis.call(
    "HMGET",
    keys.store,
    "format",
    "ledger",
    "backlog",
    "paused_until",
    "importing",
    "restored_at_seq"
  )
)

-- The store is new, or Redis has lost its data: events must not go unrecorded for that.
if not format and not writer.failure then
  format, ledger = known.format, known.ledger
  redis.call("HSET", keys.store, "format", format, "partitions", known.partitions, "id", known.id)
  if ledger then
    redis.call("HSET", keys.store, "ledger", ledger)
  end
end

local function why_no_writes()
  if writer.failure then
    return "Redis takes no writes: " .. writer.failure
  elseif writer.replay or writer.is_stale then
    return "the batch has run before"
  elseif tonumber(format) > known.format then
    return "a later release of ranknode has upgraded the store: upgrade this node"
  elseif paused_until and tonumber(paused_until) > batch.now() then
    return "writes are paused for an export"
  elseif importing then
    return "an import into this store has not finished"
  end
end

local function why_no_money()
  local limit = batch.node.backlog_limit
  if is_restored then
    -- Its ledger may have gone on without it, and then its shares and units would be given again.
    return "the store is restored from a backup, and not yet checked against its ledger: start a node "
      .. "that can reach that, or run `ranknode replace-ledger`"
  elseif ledger and (tonumber(backlog) or 0) >= limit then
    return string.format("the ledger is behind: its backlog is at the limit of %d events", limit)
  end
end

local no_writes = why_no_writes()

-- `write` and `money` say why operations with that effect are refused, if they are.
return { ledger = ledger or nil, write = no_writes, money = no_writes or why_no_money() }
