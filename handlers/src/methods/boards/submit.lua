-- Applies a score. Returns the `Submitted` of page.rs, or on a composite board the page of that one member.
--
-- metadata: JSON text, or nil to keep the stored one. at: when the score was made, or nil for now.
-- subscore: nil if it is not given.

local Standings = require("boards.standings")
local bans = require("boards.bans")
local batch = require("store.batch")
local boards = require("boards.boards")
local calendar = require("boards.calendar")
local entry_rules = require("boards.entry_rules")
local leagues = require("boards.leagues")
local limits = require("limits")
local refuse = require("store.refuse")
local retention = require("boards.retention")
local validate = require("store.validate")

local find_shortcuts = require("boards.shortcuts").find

-- A game server's clock may be this far ahead of Redis's. Its `at` then counts as now.
local CLOCK_SKEW_MS = 5 * 60 * 1000

local function period_of(board, at)
  if at and at > batch.now() + CLOCK_SKEW_MS then
    refuse("ParameterNotMatch", "at: the time is in the future")
  elseif board.starts_at or board.ends_at then
    entry_rules.require_within_schedule(board, math.min(at or math.huge, batch.now()))
  end
  if not at or at >= batch.now() then
    return board.period and calendar.current(board) or 0
  end
  local number = calendar.period_at(board, at)
  if not calendar.is_kept(board, number) then
    refuse("Conflict", "at: that period is no longer kept: the board keeps %d past ones", board.keep)
  end
  return number
end

local function sum_of(one, other)
  if math.abs(one + other) > limits.EXACT_INTEGER then
    refuse("LimitExceeded", "the sum would pass the limit of ±%d", limits.EXACT_INTEGER)
  end
  return one + other
end

local function is_worse(order, new, old)
  return new ~= old and (new < old) == (order == "desc")
end

-- The `Standings` that a score goes to, with the board's `ban_kinds`.
local function standings_for(name, at, subscore)
  boards.refuse_if_levels(name)
  local board = boards.existing(name)
  if subscore and not board.subscore then
    refuse("ParameterNotMatch", "subscore: this board has no subscores")
  end
  local standings = Standings.of(board, period_of(board, at))
  standings.ban_kinds = bans.kinds_on(board)
  find_shortcuts()[name] = not at and standings
  return standings
end

return function(name, member, score, metadata, at, subscore)
  local standings = not (at or subscore) and find_shortcuts()[name] or standings_for(name, at, subscore)
  local board = standings.board
  if standings.ban_kinds then
    bans.require_admitted(name, member, standings.ban_kinds)
  end
  subscore = board.subscore and (subscore or 0)
  local earlier_periods = not (standings.is_open or calendar.require_open(board, standings.number))
    and retention.prepare_period(board, standings.number)
  local count_submission = board.max_submissions and entry_rules.require_submission_left(standings, member)

  local old, old_score, old_metadata, old_subscore, group = standings:find(member)
  local operator = old and board.operator
  if operator == "sum" then
    score, subscore = sum_of(old_score, score), subscore and sum_of(old_subscore, subscore)
  elseif operator == "best" then
    local is_tied = score == old_score
    if
      is_worse(board.order, score, old_score)
      or is_tied and is_worse(board.subscore, subscore, old_subscore)
    then
      score, metadata, subscore = old_score, old_metadata, old_subscore
    end
  end
  local is_new_seat = false
  if not old and board.group_size then
    group = leagues.group_of(standings, member)
    group, is_new_seat = group or leagues.next_group(standings), not group
  end
  -- Its size is read before the first write, which shows that the sorted set is not damaged.
  if not standings.count then
    standings:size()
  end

  local has_moved = score ~= old_score or subscore ~= old_subscore
  local standing, index =
    standings:put(member, old, has_moved, score, metadata or old_metadata or "", subscore, group)
  if is_new_seat then
    leagues.seat(standings, member, group)
  end
  if count_submission then
    count_submission()
  end
  if earlier_periods then
    retention.drop_unkept(board, earlier_periods)
    calendar.set_state(name, standings.number, "open")
  end
  standings.is_open = true
  if not index then
    validate.fail(standings.ranking, "it lacks a member who has a score")
  elseif not standings.composite then
    return { standings.count, index, member, standing }
  end
  local page = { total = standings.count, first = index, members = { member }, standings = { standing } }
  return standings.composite.add_ranks(standings, page)
end
