-- The order of a board with subscores, shared ties or groups, for which one score of Redis is not enough.
--
-- Every member of its sorted set has the score 0, and starts with a sort key: the group, the score and the
-- subscore, in hexadecimal digits of a fixed width. So counting the members before a key gives the start of a
-- group, or a shared rank, in logarithmic time. All the groups of a period are in that one sorted set.

local call = require("store.call")
local util = require("store.util")
local validate = require("store.validate")

local digits = util.digits
local format = string.format

local GROUP_FORMAT, GROUP_DIGITS, NUMBER_DIGITS = "%08x", 8, 15

local composite = {}

-- Digits that sort as `order` ranks their number.
local function sortable(number, order)
  number = order == "desc" and -number or number
  return number < 0 and format("0%014x", number + 2 ^ 53) or format("1%014x", number)
end

function composite.key_length(board)
  return (board.group_size and GROUP_DIGITS or 0) + NUMBER_DIGITS * (board.subscore and 2 or 1)
end

function composite.sort_key(board, score, subscore, group)
  return (board.group_size and format(GROUP_FORMAT, group) or "")
    .. sortable(score, board.order)
    .. (board.subscore and sortable(subscore, board.subscore) or "")
end

-- What a standing has after its score: the subscore and the group, each empty if the board has none.
function composite.format(subscore, group)
  return format(",%s,%s", subscore and digits(subscore) or "", group and digits(group) or "")
end

-- The score, metadata, subscore and group of the standing from position `at`.
function composite.parse(standings, standing, at)
  local board = standings.board
  local score, subscore, group, metadata = standing:match("^(%-?%d+),(%-?%d*),(%d*) (.*)", at)
  subscore, group = tonumber(subscore), tonumber(group)
  if not score or board.subscore and not subscore or board.group_size and not group then
    validate.fail(standings.members, "a standing lacks its score, subscore or group")
  end
  return tonumber(score), metadata, subscore, group
end

local function count_before(standings, key)
  return call("ZLEXCOUNT", standings.ranking, "-", "(" .. key)
end

-- The index of a group's first member, and how many it ranks. For nil, those of the whole board.
function composite.bounds(standings, group)
  if not group then
    return 0, standings:size()
  end
  local known = standings.last_group
  if not known or known.group ~= group then
    local first = count_before(standings, format(GROUP_FORMAT, group))
    local count = count_before(standings, format(GROUP_FORMAT, group + 1)) - first
    known = { group = group, first = first, count = count }
    standings.last_group = known
  end
  return known.first, known.count
end

-- Gives a page that has its `standings` the `ranks` of its members, and the `totals` that those are out of.
function composite.add_ranks(standings, page)
  local board, last_key, last_index = standings.board, nil, nil
  page.ranks, page.totals = {}, {}
  for position = 1, #page.members do
    local score, _, subscore, group = standings:parse(page.standings[position])
    local index = page.indexes and page.indexes[position] or page.first + position - 1
    if board.ties then
      local key = composite.sort_key(board, score, subscore, group)
      if key == last_key then
        index = last_index
      elseif position == 1 or page.indexes then
        index = count_before(standings, key)
      end
      last_key, last_index = key, index
    end
    local first, total = composite.bounds(standings, group)
    page.ranks[position], page.totals[position] = index - first + 1, total
  end
  return page
end

return composite
