-- Returns {when the board was made, whether its members are teams}, or nil if there is no such board.

local boards = require("boards.boards")

return function(name)
  local board = boards.find(name)
  return board and { board.created_at or 0, board.members == "teams" } or nil
end
