-- Reading, alike for named boards and the level ranking. A ranking has:
--   size()              the number of members
--   index_of(member)    a member's index from 0, or false
--   slice(first, last)  the members at these indexes
--   describe(page)      adds the details of page.members, which makes the `StoredPage` of page.rs

local Standings = require("boards.standings")
local boards = require("boards.boards")
local levels = require("boards.levels")
local period_names = require("boards.period_names")
local util = require("store.util")

local views = {}

-- The ranking of a board in the period that the caller chose.
function views.open(name, period)
  local board = boards.existing(name)
  local number = period_names.choose(board, period)
  if board == boards.LEVELS then
    return levels
  end
  return Standings.of(board, number)
end

-- The index of a group's first member, and how many it ranks. For nil, those of the whole ranking.
function views.bounds(ranking, group)
  if group then
    return ranking.composite.bounds(ranking, group)
  end
  return 0, ranking:size()
end

function views.is_league(ranking)
  return ranking.board ~= nil and ranking.board.group_size ~= nil
end

-- The page of up to `count` members from index `start` of those `total` that begin at index `base`.
function views.page(ranking, base, total, start, count)
  local first, last = util.window(start, count, total)
  return ranking:describe({
    total = total,
    first = first and base + first,
    members = first and ranking:slice(base + first, base + last) or {},
  })
end

-- The page of one member, or false if they have no rank.
function views.page_of(ranking, member)
  local index = ranking:index_of(member)
  return index and ranking:describe({ total = ranking:size(), first = index, members = { member } })
end

return views
