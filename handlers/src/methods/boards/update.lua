-- Changes some rules of a board. Returns the board.
--
-- keep: nil if it stays. changes: the `StoredOptions` of rules.rs. removed: the names of options.

local batch = require("store.batch")
local boards = require("boards.boards")
local calendar = require("boards.calendar")
local call = require("store.call")
local keys = require("store.keys")
local refuse = require("store.refuse")
local retention = require("boards.retention")
local rewards = require("prizes.rewards")
local user_bans = require("boards.user_bans")

local function require_possible_end(board, ends_at, periods)
  if board.final then
    refuse("Conflict", "ends_at: the board is final")
  elseif not ends_at then
    return
  elseif ends_at <= (board.starts_at or 0) then
    refuse("ParameterNotMatch", "ends_at must be after starts_at")
  end
  local last = calendar.period_at(board, ends_at - 1)
  for number in pairs(periods) do
    if number > last then
      refuse("Conflict", "ends_at: a period after that time has scores, or is final")
    end
  end
end

-- A later end makes a later period the current one, and `keep` counts back from that.
local function require_periods_kept(board, ends_at, periods)
  local current = calendar.current_with_end(board, ends_at)
  local needed = 0
  for number in pairs(periods) do
    if calendar.is_kept(board, number) then
      needed = math.max(needed, current - number)
    end
  end
  if needed > board.keep then
    refuse(
      "Conflict",
      "ends_at: this would drop past periods with their unclaimed prizes: give keep too, which must be %d to "
        .. "save them all",
      needed
    )
  end
end

-- A final period has the board's rewards until those change, and from then on its own copy.
local function copy_rewards(board, periods)
  for number, state in pairs(periods) do
    if state == "final" then
      call("SET", keys.rewards .. calendar.key_suffix(board.board, number), rewards.of(board), "NX")
    end
  end
end

return function(name, keep, changes, removed)
  boards.refuse_if_levels(name)
  local board, periods = boards.existing(name), calendar.stored(name)
  for _, option in ipairs(removed) do
    changes[option] = false
  end
  if changes.ends_at ~= nil and changes.ends_at ~= board.ends_at then
    require_possible_end(board, changes.ends_at, periods)
    if not keep then
      require_periods_kept(board, changes.ends_at, periods)
    end
  end
  if changes.members and board.currency then
    refuse("Conflict", "members: the board credits its prizes to users' balances, so it cannot have teams")
  end
  local has_other_members = changes.members ~= nil and changes.members ~= (board.members or false)
  local banned_places = has_other_members and user_bans.find_places(board, periods) or {}
  -- This reads the time zone before the first write, which shows that it is not damaged.
  calendar.period_at(board, batch.now())

  if changes.rewards ~= nil or changes.reward_threshold ~= nil then
    copy_rewards(board, periods)
  end
  user_bans.apply(banned_places, changes.members)
  changes.keep = keep
  board = boards.save(name, changes)
  retention.drop_unkept(board, periods)
  return boards.view(board)
end
