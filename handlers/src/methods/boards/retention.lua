-- How periods and boards leave Redis.

local Standings = require("boards.standings")
local boards = require("boards.boards")
local calendar = require("boards.calendar")
local call = require("store.call")
local keys = require("store.keys")
local refuse = require("store.refuse")
local util = require("store.util")

local retention = {}

-- Refuses a period that has no data because it was dropped after it had winners. Raising `keep` must not
-- open it again, or they would be paid a second time.
function retention.require_undropped(board, number)
  if call("HEXISTS", keys.payouts .. board.board, util.digits(number)) == 1 then
    refuse("Conflict", "that period was final, and has been dropped")
  end
end

-- Checks that a period which has no data may get its first score. Returns the stored periods, since that is
-- the moment to drop those that are no longer kept.
function retention.prepare_period(board, number)
  retention.require_undropped(board, number)
  return calendar.stored(board.board)
end

function retention.drop_unkept(board, stored_periods)
  for number in pairs(stored_periods) do
    if not calendar.is_kept(board, number) then
      Standings.of(board, number):delete()
    end
  end
end

-- Deletes all the keys of a board. Healing can leave claims without their board, and those go too.
function retention.delete_board(name)
  local board, periods = boards.find(name) or { board = name }, calendar.stored(name)
  call("SREM", keys.boards, name)
  for number in pairs(periods) do
    Standings.of(board, number):delete()
  end
  call("UNLINK", keys.board .. name, keys.bans .. name, keys.payouts .. name, keys.winner_lists .. name)
  boards.forget(name)
end

return retention
