-- Returns this partition's boards, with the level ranking if it is here.

local boards = require("boards.boards")
local call = require("store.call")
local keys = require("store.keys")

return function(has_levels)
  local listed = { has_levels and boards.LEVELS or nil }
  for _, name in ipairs(call("SMEMBERS", keys.boards)) do
    local board = boards.find(name)
    listed[#listed + 1] = board and boards.view(board) or nil
  end
  return listed
end
