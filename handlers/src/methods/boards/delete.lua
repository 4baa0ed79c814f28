-- Deletes a board with its periods, bans and claims. Returns whether there was one.

local already_so = require("store.already_so")
local boards = require("boards.boards")
local call = require("store.call")
local keys = require("store.keys")
local payouts = require("prizes.payouts")
local phase = require("store.phase")
local retention = require("boards.retention")

return function(name)
  boards.refuse_if_levels(name)
  phase.require_serving()
  local existed = boards.find(name) ~= false or already_so(false, "there is no such board")
  local payout = call("EXISTS", keys.payouts .. name) == 1 and payouts.find_to_change(name)
  retention.delete_board(name)
  if payout then
    payouts.close(payout)
  end
  return existed
end
