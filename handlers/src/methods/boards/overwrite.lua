-- Stores results as they are given, whatever the board's operator, for set_score.lua and load.lua.

local Standings = require("boards.standings")
local bans = require("boards.bans")
local boards = require("boards.boards")
local calendar = require("boards.calendar")
local leagues = require("boards.leagues")
local period_names = require("boards.period_names")
local refuse = require("store.refuse")
local retention = require("boards.retention")

local overwrite = {}

-- The `Standings` of the period that the caller chose, as {cadence, number} or nil.
function overwrite.open(name, period)
  boards.refuse_if_levels(name)
  local board = boards.existing(name)
  return Standings.of(board, period_names.choose(board, period))
end

-- Gives each result what it takes from the member's standing, and its group. Returns the seats that are new.
local function complete(standings, results, keeps_arrivals)
  local board = standings.board
  local seating, ban_kinds = board.group_size and leagues.plan_seating(standings), bans.kinds_on(board)
  for _, result in ipairs(results) do
    if result.subscore and not board.subscore then
      refuse("ParameterNotMatch", "subscore: this board has no subscores")
    elseif result.group and not seating then
      refuse("ParameterNotMatch", "group: this board has no groups")
    end
    local old, _, metadata, subscore = standings:find(result.member)
    result.old, result.keeps_arrival = old, keeps_arrivals and old
    result.metadata = result.metadata or metadata or ""
    result.subscore = board.subscore and (result.subscore or keeps_arrivals and subscore or 0)
    result.group = seating and leagues.plan_seat(seating, result.member, result.group)
    result.is_hidden = ban_kinds and bans.cause(board.board, result.member, ban_kinds)
  end
  return seating
end

-- Each result has a `member` and a `score`, and may have a `subscore`, `metadata` and a `group`. A correction
-- `keeps_arrivals`, and the subscores that are not given. Returns how many of the members are new.
function overwrite.all(standings, results, keeps_arrivals)
  local board, new_count = standings.board, 0
  local earlier_periods = not calendar.require_open(board, standings.number)
    and retention.prepare_period(board, standings.number)
  local seating = complete(standings, results, keeps_arrivals)
  -- Its size is read before the first write, which shows that the sorted set is not damaged.
  standings:size()

  for _, result in ipairs(results) do
    standings:replace(result)
    new_count = new_count + (result.old and 0 or 1)
  end
  if seating then
    leagues.take_seats(seating)
  end
  if earlier_periods and results[1] then
    retention.drop_unkept(board, earlier_periods)
    calendar.set_state(board.board, standings.number, "open")
  end
  return new_count
end

return overwrite
