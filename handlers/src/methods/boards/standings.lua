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
local SCORE_START = ARRIVAL_DIGITS + 1

-- All but the last two digits of an arrival number, and by their value, those two.
local HIGH_DIGITS, LOW_DIGITS = "%0" .. ARRIVAL_DIGITS - 2 .. "x", {}
for byte = 0, 255 do
  LOW_DIGITS[byte] = string.format("%02x", byte)
end

local digits, match, sub = util.digits, string.match, string.sub

local Standings = {}
Standings.__index = Standings

-- By board and number. A period keeps what this run has learned of it: `count`, `last_group` and `is_open`.
local known_periods = per_run.cache()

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
      -- The last arrival number that it has used, and how many it has reserved, up to which one.
      arrival = 0,
      reserved_count = 0,
      reserved_until = 0,
    }, Standings)
  end
  return periods[number]
end

-- The score, metadata, subscore and group of a standing.
function Standings:parse(standing)
  if self.composite then
    return composite.parse(self, standing or "", SCORE_START)
  end
  local score, metadata = match(standing or "", "^(%-?%d+) (.*)", SCORE_START)
  return score and score + 0 or validate.fail(self.members, "a standing has no score"), metadata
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

-- The high and the low digits of a new arrival number. Each reservation is twice the last, so a lone score
-- takes one number and a thousand make ten commands.
local function next_arrival(self)
  local arrival = self.arrival + 1
  if arrival > self.reserved_until then
    local count = math.max(2 * self.reserved_count, 1)
    self.reserved_until = call("HINCRBY", keys.board .. self.board.board, "arrivals", digits(count))
    arrival, self.reserved_count, self.high_digits = self.reserved_until - count + 1, count, false
  end
  local low = arrival % 256
  if low == 0 or not self.high_digits then
    self.high_digits = HIGH_DIGITS:format((arrival - low) / 256)
  end
  self.arrival = arrival
  return self.high_digits, LOW_DIGITS[low]
end

-- The member's standing, followed by what `parse` finds in it, or false.
function Standings:find(member)
  local standing = call("HGET", self.members, member)
  if not standing then
    return false
  end
  return standing, self:parse(standing)
end

-- The member's score in the sorted set, given the score and its digits.
local function sorted_by(self, score, text)
  if self.composite then
    return "0"
  elseif self.board.order ~= "desc" then
    return text
  end
  return score > 0 and "-" .. text or digits(-score)
end

local function change_count(self, change)
  self.count, self.last_group = self.count and self.count + change, false
end

function Standings:show(member, standing)
  local score = self:parse(standing)
  local name = ranked_name(self, member, standing)
  change_count(self, call("ZADD", self.ranking, sorted_by(self, score, digits(score)), name))
end

-- Returns whether the member was shown.
function Standings:hide(member, standing)
  local removed = call("ZREM", self.ranking, ranked_name(self, member, standing))
  change_count(self, -removed)
  return removed == 1
end

-- Stores a member's result in place of the `old` standing. It is a new arrival only if it `has_moved` to
-- another score or subscore. Returns the new standing, and the member's index.
function Standings:put(member, old, has_moved, score, metadata, subscore, group)
  local ranking, is_composite, text = self.ranking, self.composite, digits(score)
  local high, low
  if has_moved then
    high, low = next_arrival(self)
  else
    high, low = sub(old, 1, ARRIVAL_DIGITS), ""
  end
  local more = is_composite and composite.format(subscore, group) or ""
  local standing = high .. low .. text .. more .. " " .. metadata
  local name = is_composite and ranked_name(self, member, standing) or high .. low .. member
  if standing ~= old then
    local change = call("ZADD", ranking, sorted_by(self, score, text), name)
    if old and has_moved then
      change = change - call("ZREM", ranking, ranked_name(self, member, old))
    end
    if change ~= 0 then
      change_count(self, change)
    end
    call("HSET", self.members, member, standing)
  end
  return standing, call("ZRANK", ranking, name)
end

-- Stores a result that overwrite.lua has completed, in place of its `old` standing.
function Standings:replace(result)
  local member, old = result.member, result.old
  local arrival = result.keeps_arrival and sub(old, 1, ARRIVAL_DIGITS) or table.concat({ next_arrival(self) })
  local more = self.composite and composite.format(result.subscore, result.group) or ""
  local standing = arrival .. digits(result.score) .. more .. " " .. result.metadata
  if old then
    self:hide(member, old)
  end
  if not result.is_hidden then
    self:show(member, standing)
  end
  call("HSET", self.members, member, standing)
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
  self.count, self.last_group, self.is_open = nil, false, nil
  call("UNLINK", self.ranking, self.members, keys.seats .. suffix, keys.submissions .. suffix)
  call("UNLINK", keys.claims .. suffix, keys.winners .. suffix, keys.rewards .. suffix)
  call("HDEL", keys.periods .. self.board.board, digits(self.number))
  -- A damaged key must not fail a score that has been stored.
  pcall(call, "HDEL", keys.winner_lists .. self.board.board, digits(self.number))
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
  local members = call("ZRANGE", self.ranking, digits(first), digits(last))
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
