-- Takes one step of an erasure through the partition's keys. Returns whether its `stage` is finished.
--
-- erasure, stage: the `Erasure` and the `Stage` of mod.rs. modules: the names of the subjects' modules.
-- Each of those has a table `erase`, and may have `check`, from the name of a key family to a
-- visitor. That is a function(rest of the key, erasure), which may be called twice for a key. If it finds the
-- user, it returns its work, where 1 is a few commands.

local admission = require("store.admission")
local batch = require("store.batch")
local call = require("store.call")
local keys = require("store.keys")
local scan_page = require("store.scan_page")
local store_record = require("store.store_record")
local under_way = require("erasure.under_way")

-- These keep a step to a few milliseconds.
local KEYS_PER_STEP, WORK_PER_STEP = "500", 100

-- How long the progress of an abandoned erasure is kept. After that, the erasure starts from the beginning.
local KEPT_MS = "604800000"

local FINISHED = require("erasure.constants").FINISHED

-- The visitors of a stage, by the start of their keys without the partition's prefix.
local function visitors_of(modules, stage)
  local visitors = {}
  for _, module in ipairs(modules) do
    for family, visitor in pairs(require(module)[stage] or {}) do
      visitors[keys[family]:sub(#batch.prefix + 1)] = visitor
    end
  end
  return visitors
end

local function visit(visitors, key, erasure)
  -- The start of a family ends at one of its key's colons, or is the whole key.
  for after_colon in key:gmatch(":()") do
    local visitor = visitors[key:sub(1, after_colon - 1)]
    if visitor then
      return visitor(key:sub(after_colon), erasure) or 0
    end
  end
  return visitors[key] and visitors[key]("", erasure) or 0
end

return function(erasure, stage, modules)
  -- A healer repeats an erasure while money may not move.
  admission.enforce(erasure.is_repeat and "write" or "money")
  local progress = keys.erasure_progress .. erasure.job
  local cursor, pseudonym, user_id = unpack(call("HMGET", progress, stage, "pseudonym", "user_id"))
  if stage == "erase" and not erasure.is_repeat and not under_way.renew(erasure) and cursor then
    -- Money may have reached the user since, so the walk and the wait for the journal start again.
    call("HDEL", progress, stage, "last_stream_id")
    cursor = false
  end
  -- A step with an empty id goes on with a stored job, which is missing if Redis has gone back once more.
  if cursor == FINISHED or erasure.user_id == "" and not pseudonym then
    return true
  end
  erasure.user_id, erasure.pseudonym = user_id or erasure.user_id, pseudonym or erasure.pseudonym
  local next_cursor, found = scan_page("", cursor or "0", KEYS_PER_STEP)
  cursor, next_cursor = cursor or "0", next_cursor == "0" and FINISHED or next_cursor
  local visitors, work = visitors_of(modules, stage), 0
  for _, key in ipairs(found) do
    work = work + visit(visitors, key, erasure)
    if work >= WORK_PER_STEP then
      -- The next step reads this page again, and passes quickly over what is done.
      next_cursor = cursor
      break
    end
  end
  call("HSET", progress, stage, next_cursor, "pseudonym", erasure.pseudonym)
  if erasure.is_repeat and next_cursor ~= FINISHED then
    -- The node that takes over may no longer find the id by its digest.
    call("HSET", progress, "user_id", erasure.user_id)
  elseif erasure.is_repeat then
    -- Such a job is named by the id's digest, which must not lead to the pseudonym.
    call("HDEL", progress, "user_id", "pseudonym")
  end
  call("PEXPIRE", progress, KEPT_MS)
  if stage == "erase" then
    store_record.write({ erased_at = batch.now() })
  end
  return next_cursor == FINISHED
end
