-- The seats of a league. In each period, members fill the groups in the order of their first score.
--
-- A seat is never freed, so the number of seats says which group is being filled. A load can name a later
-- group, and the seats that it passes over then stay empty.

local call = require("store.call")
local keys = require("store.keys")
local refuse = require("store.refuse")
local util = require("store.util")
local validate = require("store.validate")

local LARGEST_COUNT = require("limits").EXACT_INTEGER

-- The field that has the number of those empty seats. No member has this name.
local PASSED_OVER = ""

local leagues = {}

local function key_of(standings)
  return keys.seats .. standings.suffix
end

-- The seats that are taken or passed over, and how many of them are passed over.
local function count_seats(standings)
  local key = key_of(standings)
  local text, fields = call("HGET", key, PASSED_OVER), call("HLEN", key)
  local passed_over = text and validate.positive(text, key, "the number of empty seats")
  return passed_over and fields - 1 + passed_over or fields, passed_over or 0
end

function leagues.group_count(standings)
  return math.ceil(count_seats(standings) / standings.board.group_size)
end

-- The group of the member's seat, or false.
function leagues.group_of(standings, member)
  local group = call("HGET", key_of(standings), member)
  return group and validate.integer(group, key_of(standings), "the member's group")
end

function leagues.next_group(standings)
  return math.floor(count_seats(standings) / standings.board.group_size) + 1
end

function leagues.seat(standings, member, group)
  call("HSET", key_of(standings), member, util.digits(group))
end

-- Begins to work out the seats of several members, so that a refusal comes before any is taken.
function leagues.plan_seating(standings)
  local count, passed_over = count_seats(standings)
  return { standings = standings, count = count, passed_over = passed_over, groups = {} }
end

-- Returns the member's group, which must be the `wanted` one unless that is nil.
function leagues.plan_seat(seating, member, wanted)
  local own, size = leagues.group_of(seating.standings, member), seating.standings.board.group_size
  local filling = math.floor(seating.count / size) + 1
  if own and wanted and own ~= wanted then
    refuse("Conflict", 'group: "%s" has a seat in group %d, and cannot move to %d', member, own, wanted)
  elseif own then
    return own
  elseif wanted and wanted < filling then
    refuse("Conflict", 'group: "%s" cannot join group %d, since group %d is filling', member, wanted, filling)
  end
  local group = wanted or filling
  local skipped = math.max((group - 1) * size - seating.count, 0)
  if seating.count + skipped >= LARGEST_COUNT then
    refuse(
      "LimitExceeded",
      "group: the seats before group %d would pass the limit of %d",
      group,
      LARGEST_COUNT
    )
  end
  seating.count, seating.passed_over = seating.count + skipped + 1, seating.passed_over + skipped
  seating.groups[member] = group
  return group
end

function leagues.take_seats(seating)
  for member, group in pairs(seating.groups) do
    leagues.seat(seating.standings, member, group)
  end
  if seating.passed_over > 0 then
    call("HSET", key_of(seating.standings), PASSED_OVER, util.digits(seating.passed_over))
  end
end

return leagues
