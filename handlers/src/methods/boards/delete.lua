-- Deletes a board with its periods, bans and claims. Returns whether there was one.

local boards = require("boards.boards")
local call = require("store.call")
local keys = require("keys")
local retention = require("boards.retention")

return function(name)
  boards.refuse_if_levels(name)
  require("store.phase").require_serving()
  local existed = boards.find(name) ~= false
  local payout = call("EXISTS", keys.payouts .. name) == 1 and require("prizes.payouts").find_to_change(name)
  retention.delete_board(name)
  if payout then
    require("prizes.payouts").close(payout)
  end
  return existed
end
