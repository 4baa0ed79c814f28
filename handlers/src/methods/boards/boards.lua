-- The rules of boards, each read once in a run.

local board_options = require("boards.board_options")
local call = require("store.call")
local keys = require("store.keys")
local per_run = require("store.per_run")
local refuse = require("store.refuse")
local rewards = require("prizes.rewards")
local shortcuts = require("boards.shortcuts")
local util = require("store.util")
local validate = require("store.validate")

local validate_order = validate.one_of({ desc = true, asc = true })
local validate_operator = validate.one_of({ best = true, set = true, sum = true })
local validate_period = validate.one_of({ daily = true, weekly = true, monthly = true })

-- The fields that every board may have. The others are those of board_options.lua.
local BASIC = {
  order = true,
  operator = true,
  period = true,
  timezone = true,
  keep = true,
  arrivals = true,
  -- A board may lack it. Healing tells by it a board from a deleted one of the same name.
  created_at = true,
}

local boards = {}

-- The built-in level ranking.
boards.LEVELS = { board = "lv", order = "desc", operator = "set", timezone = "UTC", keep = 0 }

-- By name.
local found = per_run.cache(function()
  return { lv = boards.LEVELS }
end)

local function load(name)
  local key, board = keys.board .. name, { board = name }
  local stored = call("HGETALL", key)
  if not stored[1] then
    return false
  end
  for position = 1, #stored, 2 do
    local field, text = stored[position], stored[position + 1]
    board[field] = BASIC[field] and text or board_options.parse(text, key, field)
  end
  validate_order(board.order, key, "order")
  validate_operator(board.operator, key, "operator")
  validate.name(board.timezone, key, "timezone")
  board.period = board.period and validate_period(board.period, key, "period")
  board.keep, board.arrivals = validate.integer(board.keep, key, "keep"), nil
  board.created_at = tonumber(board.created_at) or 0
  return board
end

-- The board, or false. It has the fields of the protocol's `Board`, but `rewards` and `final` as stored.
function boards.find(name)
  local cache = found()
  if cache[name] == nil then
    cache[name] = load(name)
  end
  return cache[name]
end

-- The board in the shape of the protocol's `Board`.
function boards.view(board)
  local view = {}
  for field, value in pairs(board) do
    view[field] = value
  end
  view.rewards = board.rewards and rewards.parse(board.rewards)
  view.final = board.final and true
  return view
end

-- To be called when a board is made, changed or deleted.
function boards.forget(name)
  found()[name] = nil
  shortcuts.forget()
end

-- Stores these fields of a board, and deletes those that are false. Returns the board as it then is.
function boards.save(name, fields)
  for field, value in pairs(fields) do
    if value then
      call("HSET", keys.board .. name, field, type(value) == "string" and value or util.digits(value))
    else
      call("HDEL", keys.board .. name, field)
    end
  end
  boards.forget(name)
  return boards.find(name)
end

function boards.existing(name)
  return boards.find(name)
    or refuse("NotFound", 'there is no such board as "%s": CreateBoard makes one', name)
end

function boards.refuse_if_levels(name)
  if name == boards.LEVELS.board then
    refuse("Conflict", "the board lv is built in: only players' levels and bans change it")
  end
end

return boards
