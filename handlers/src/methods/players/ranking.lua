-- The level ranking. A score is the level plus 0.5 - n/2^33, for the n-th arrival at that level. That is
-- exact below level 2^20, needs no clock, and sorts behind the original's fractions, which are over 0.5.
--
-- A banned player's score waits in the hash of bans, where "" means unranked.

local call = require("store.call")
local keys = require("store.keys")
local per_run = require("store.per_run")
local util = require("store.util")
local validate = require("store.validate")

local ranking = {}

local has_bans, forget_bans = per_run.cache(function()
  return call("EXISTS", keys.level_bans) == 1
end)

local function next_score(lv)
  local count = call("HINCRBY", keys.level_arrivals, util.digits(lv), "1")
  return string.format("%.17g", lv + 0.5 - count / 2 ^ 33)
end

local function is_banned(id)
  return has_bans() and call("HEXISTS", keys.level_bans, id) == 1
end

-- The level that the player is ranked at, or would be but for a ban, or nil.
function ranking.level_of(id)
  local score = is_banned(id) and call("HGET", keys.level_bans, id) or call("ZSCORE", keys.level_ranking, id)
  return tonumber(score) and math.floor(score)
end

-- Fails if a damaged key would stop players from being placed at the levels that are the keys of `levels`.
function ranking.validate_keys(levels)
  validate.key_type("ZCARD", keys.level_ranking)
  validate.key_type("HLEN", keys.level_bans)
  for lv in pairs(levels) do
    local key = keys.level_arrivals
    validate.integer(call("HGET", key, util.digits(lv)) or 0, key, "a level's count")
  end
end

-- Ranks the player as the latest to reach `lv`.
function ranking.place(id, lv)
  if is_banned(id) then
    call("HSET", keys.level_bans, id, next_score(lv))
  else
    validate.key_type("ZCARD", keys.level_ranking)
    call("ZADD", keys.level_ranking, next_score(lv), id)
  end
end

-- Returns whether the player was in the ranking. A ban stays.
function ranking.remove(id)
  local has_ban = is_banned(id)
  local was_ranked = call("ZREM", keys.level_ranking, id) == 1
  if has_ban then
    call("HSET", keys.level_bans, id, "")
  end
  return was_ranked
end

-- Returns whether that changed anything.
function ranking.set_banned(id, banned)
  local kept_score = call("HGET", keys.level_bans, id)
  if banned == (kept_score ~= false) then
    return false
  end
  forget_bans()
  if banned then
    call("HSET", keys.level_bans, id, call("ZSCORE", keys.level_ranking, id) or "")
    call("ZREM", keys.level_ranking, id)
  else
    if kept_score ~= "" then
      if not tonumber(kept_score) then
        validate.fail(keys.level_bans, "the player's score is not a number")
      end
      call("ZADD", keys.level_ranking, kept_score, id)
    end
    call("HDEL", keys.level_bans, id)
  end
  return true
end

return ranking
