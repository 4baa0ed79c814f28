-- One period of a named board.
--
-- Its sorted set ascends, with scores negated on a `desc` board. A member there is a fixed-width arrival
-- number and then the name, so equal scores sort by arrival and a score keeps all its 53 bits. Its hash
-- maps a name to the member's standing: the arrival number, the score, a space, and the metadata. A banned
-- member has a standing but is not in the sorted set. composite.lua says how some boards differ.

local calendar = require("boards.calendar")
local call = require("store.call")
local composite = require("boards.composite")
local keys = require("store.keys")
local leagues = require("boards.leagues")
local per_run = require("store.per_run")
local period_names = require("boards.period_names")
local util = require("store.util")
local validate = require("store.validate")

local ARRIVAL_DIGITS = require("boards.constants").ARRIVAL_DIGITS
local STANDING_FORMAT = "%0" .. ARRIVAL_DIGITS .. "x%d%s %s"

local format, match, sub = string.format, string.match, string.sub

local Standings = {}
Standings.__index = Standings

-- By board and number. A period keeps what this run has learned of it: `count`, `last_group` and `is_open`.
local known_periods = per_run.table()

function Standings.of(board, number)
  local cache = known_periods()
  local periods = cache[board] or {}
  cache[board] = periods
  if not periods[number] then
    local suffix = calendar.key_suffix(board.board, number)
    periods[number] = setmetatable({
      board = board,
      number = number,
      suffix = suffix,
      ranking = keys.ranking .. suffix,
      members = keys.members .. suffix,
      composite = (board.subscore or board.ties or board.group_size) and composite or false,
    }, Standings)
  end
  return periods[number]
end

-- The score, metadata, subscore and group of a standing.
function Standings:parse(standing)
  if self.composite then
    return self.composite.parse(self, standing or "", ARRIVAL_DIGITS + 1)
  end
  local score, metadata = match(standing or "", "^(%-?%d+) (.*)", ARRIVAL_DIGITS + 1)
  return tonumber(score) or validate.fail(self.members, "a standing has no score"), metadata
end

-- The member's name in the sorted set.
local function ranked_name(self, member, standing)
  if not self.composite then
    return sub(standing, 1, ARRIVAL_DIGITS) .. member
  end
  local score, _, subscore, group = self:parse(standing)
  return self.composite.sort_key(self.board, score, subscore, group)
    .. sub(standing, 1, ARRIVAL_DIGITS)
    .. member
end

-- By board: the arrival numbers that this run has reserved, as {last used, last reserved, how many}.
local reserved_arrivals = per_run.table()

-- Each reservation is twice the last, so a lone score takes one number and a thousand make ten commands.
local function next_arrival(board)
  local arrivals = reserved_arrivals()
  local block = arrivals[board] or { 0, 0, 0.5 }
  if block[1] == block[2] then
    local size = 2 * block[3]
    local last = call("HINCRBY", keys.board .. board.board, "arrivals", util.digits(size))
    block = { last - size, last, size }
    arrivals[board] = block
  end
  block[1] = block[1] + 1
  return block[1]
end

-- The member's standing, followed by what `parse` finds in it, or false.
function Standings:find(member)
  local standing = call("HGET", self.members, member)
  if not standing then
    return false
  end
  return standing, self:parse(standing)
end

local function add(self, name, score)
  local sorted_by = self.composite and "0" or format("%d", self.board.order == "desc" and -score or score)
  local added = call("ZADD", self.ranking, sorted_by, name)
  self.count, self.last_group = self.count and self.count + added, nil
end

function Standings:show(member, standing)
  add(self, ranked_name(self, member, standing), (self:parse(standing)))
end

-- Returns whether the member was shown.
function Standings:hide(member, standing)
  local removed = call("ZREM", self.ranking, ranked_name(self, member, standing))
  self.count, self.last_group = self.count and self.count - removed, nil
  return removed == 1
end

-- Stores a member's result in place of the `old` standing. It is a new arrival only if it `has_moved` to
-- another score or subscore. Returns the new standing, and the member's index.
function Standings:put(member, old, has_moved, score, metadata, subscore, group)
  local more = self.composite and self.composite.format(subscore, group) or ""
  local standing
  if has_moved then
    standing = format(STANDING_FORMAT, next_arrival(self.board), score, more, metadata)
  else
    standing = format("%s%d%s %s", sub(old, 1, ARRIVAL_DIGITS), score, more, metadata)
  end
  local name = ranked_name(self, member, standing)
  if standing ~= old then
    add(self, name, score)
    if old and has_moved then
      self:hide(member, old)
    end
    call("HSET", self.members, member, standing)
  end
  return standing, call("ZRANK", self.ranking, name)
end

-- Gives a member's place to `new_name`, without the metadata. The member keeps a hidden standing.
function Standings:hand_over(member, standing, new_name)
  local bare = match(standing, "^[^ ]* ")
  if self:hide(member, standing) then
    self:show(new_name, bare)
  end
  call("HSET", self.members, new_name, bare)
end

-- Redis frees the memory in the background, so a huge board does not stall it.
function Standings:delete()
  local suffix = self.suffix
  self.count, self.last_group, self.is_open = nil, nil, nil
  call("UNLINK", self.ranking, self.members, keys.seats .. suffix, keys.submissions .. suffix)
  call("UNLINK", keys.claims .. suffix, keys.winners .. suffix, keys.rewards .. suffix)
  call("HDEL", keys.periods .. self.board.board, util.digits(self.number))
  -- A damaged key must not fail a score that has been stored.
  pcall(call, "HDEL", keys.winner_lists .. self.board.board, util.digits(self.number))
end

-- What follows is what views.lua asks of a ranking.

function Standings:size()
  self.count = self.count or call("ZCARD", self.ranking)
  return self.count
end

function Standings:index_of(member)
  local standing = self:find(member)
  return standing and call("ZRANK", self.ranking, ranked_name(self, member, standing))
end

function Standings:slice(first, last)
  local members = call("ZRANGE", self.ranking, util.digits(first), util.digits(last))
  local name_at = (self.composite and self.composite.key_length(self.board) or 0) + ARRIVAL_DIGITS + 1
  for position = 1, #members do
    members[position] = members[position]:sub(name_at)
  end
  return members
end

function Standings:describe(page)
  page.period = self.board.period and period_names.of(self.board, self.number)
  page.standings = util.read_all(self.members, page.members)
  page.groups = self.board.group_size and leagues.group_count(self)
  return self.composite and self.composite.add_ranks(self, page) or page
end

return Standings
