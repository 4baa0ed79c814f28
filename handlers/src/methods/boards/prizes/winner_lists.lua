-- How far the winners of each final period have been recorded.
--
-- A board's hash maps a period's number to "BEGUN_AT NEXT". The time tells one list from another that a Redis
-- began before it went back. NEXT is the index in the ranking at which the list goes on, "whole", or "lost"
-- if Redis no longer has the ranking that the list was begun from. The sweep finishes the lists that go on.
-- A third number, if there is one, is an index before which nobody wins but the member at NEXT.

local calendar = require("boards.calendar")
local call = require("store.call")
local keys = require("store.keys")
local util = require("store.util")
local validate = require("store.validate")

local lists = {}

-- {begun_at, next, searched_to}, or nil if the period has no list.
function lists.find(name, number)
  local key = keys.winner_lists .. name
  local text = call("HGET", key, util.digits(number))
  if text then
    local begun_at, next_place, searched_to = text:match("^(%d+) (%w+) ?(%d*)$")
    return {
      begun_at = validate.time(begun_at, key, "the start of a list"),
      next = (next_place == "whole" or next_place == "lost") and next_place
        or validate.integer(next_place, key, "a list's next place"),
      searched_to = tonumber(searched_to),
    }
  end
end

-- Fails if a damaged key would stop `lists.save`.
function lists.validate_keys(name)
  validate.key_type("HLEN", keys.winner_lists .. name)
  validate.key_type("ZCARD", keys.unlisted_periods)
end

function lists.save(name, number, begun_at, next_place, searched_to)
  local suffix, goes_on = calendar.key_suffix(name, number), type(next_place) == "number"
  local text = string.format("%d %s", begun_at, goes_on and util.digits(next_place) or next_place)
  call(
    "HSET",
    keys.winner_lists .. name,
    util.digits(number),
    searched_to and text .. " " .. util.digits(searched_to) or text
  )
  if goes_on then
    call("ZADD", keys.unlisted_periods, "NX", "0", suffix)
  else
    call("ZREM", keys.unlisted_periods, suffix)
  end
end

-- Healing can bring back the prizes of a board that is lost, and then notes here whose they are.
function lists.note_members(name, are_teams)
  if are_teams then
    call("HSET", keys.winner_lists .. name, "members", "teams")
  else
    call("HDEL", keys.winner_lists .. name, "members")
  end
end

function lists.noted_members(name)
  return call("HGET", keys.winner_lists .. name, "members")
end

return lists
