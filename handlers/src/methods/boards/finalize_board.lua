-- Ends a board now if it has not ended, and makes all its periods final. Returns the board.

local Standings = require("boards.standings")
local already_so = require("store.already_so")
local batch = require("store.batch")
local boards = require("boards.boards")
local calendar = require("boards.calendar")
local phase = require("store.phase")
local winners = require("prizes.winners")

return function(name)
  boards.refuse_if_levels(name)
  phase.require_serving()
  local board, now = boards.existing(name), batch.now()
  if board.final then
    already_so(nil, "the board is final already")
  end
  -- A period that began in this very millisecond may have scores, so it must be the last.
  local end_now = calendar.period_at(board, now - 1) == calendar.period_at(board, now) and now or now + 1
  local periods, unlisted = calendar.stored(name), {}
  for number in pairs(periods) do
    local standings = Standings.of(board, number)
    unlisted[#unlisted + 1] = calendar.is_kept(board, number) and winners.needs_list(standings) and standings
      or nil
  end

  for _, standings in ipairs(unlisted) do
    winners.begin_list(standings)
  end
  for number in pairs(periods) do
    calendar.set_state(name, number, "final")
  end
  return boards.view(boards.save(name, { final = 1, ends_at = math.min(board.ends_at or end_now, end_now) }))
end
