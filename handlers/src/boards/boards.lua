-- The rules of boards, each read once in a run.

local keys = require("keys")
local refuse = require("store.refuse")

local boards = {}

-- The built-in level ranking.
boards.LEVELS = { board = "lv", order = "desc", operator = "set", timezone = "UTC", keep = 0 }

local cache = { lv = boards.LEVELS }

-- The board, in the shape of the protocol's `Board`, or false.
function boards.find(name)
  if cache[name] == nil then
    local stored = redis.call("HMGET", keys.board .. name, "order", "operator", "period", "timezone", "keep")
    cache[name] = stored[1]
      and {
        board = name,
        order = stored[1],
        operator = stored[2],
        period = stored[3] or nil,
        timezone = stored[4],
        keep = tonumber(stored[5]),
      }
  end
  return cache[name]
end

-- To be called when a board is made or deleted.
function boards.forget(name)
  cache[name] = nil
end

function boards.existing(name)
  return boards.find(name) or refuse("NotFound", "there is no such board: CreateBoard makes one")
end

function boards.refuse_if_levels(name)
  if name == boards.LEVELS.board then
    refuse("Conflict", "the board lv is built in: only players' levels and bans change it")
  end
end

return boards
