-- Makes a board, or checks that it is the one already there, and stores its zone's offsets. Returns it.
--
-- period: a cadence, or nil. options: the `StoredOptions` of rules.rs, or nil if it has none.
-- offsets: {second, offset from UTC} for each change of the zone's offset.
-- refusal_if_new: nil, or why only a board that is there already may have these options.

local already_so = require("store.already_so")
local are_equal_json = require("store.are_equal_json")
local batch = require("store.batch")
local board_options = require("boards.board_options")
local boards = require("boards.boards")
local call = require("store.call")
local keys = require("store.keys")
local limits = require("limits")
local phase = require("store.phase")
local refuse = require("store.refuse")
local store_zone = require("boards.store_zone")

local function has_options(board, options)
  for field in board_options.GIVEN:gmatch("%S+") do
    local default = field == "every" and 1 or nil
    if field ~= "metadata" and (board[field] or default) ~= (options[field] or default) then
      return false
    end
  end
  return are_equal_json(board.metadata, options.metadata)
end

return function(name, order, operator, period, timezone, keep, options, offsets, refusal_if_new)
  boards.refuse_if_levels(name)
  -- The ledger may have the deletion of an earlier board of this name, which healing would repeat.
  phase.require_current()
  local board, fields = boards.find(name), options or {}
  if board then
    local is_same = board.order == order
      and board.operator == operator
      and board.period == period
      and board.timezone == timezone
      and board.keep == keep
      and has_options(board, fields)
    if not is_same then
      refuse("Conflict", "a board with this name has other options")
    end
    already_so(nil, "a board with this name exists already")
  elseif refusal_if_new then
    refuse("ParameterNotMatch", "%s", refusal_if_new)
  elseif call("SCARD", keys.boards) >= limits.ROWS then
    refuse("LimitExceeded", "the partition has %d boards, which is the limit: delete some", limits.ROWS)
  else
    fields.order, fields.operator, fields.period = order, operator, period
    fields.timezone, fields.keep = timezone, keep
    fields.created_at = batch.now()
    board = boards.save(name, fields)
    call("SADD", keys.boards, name)
  end
  if period then
    store_zone(timezone, offsets)
  end
  return boards.view(board)
end
