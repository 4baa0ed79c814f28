-- Deletes a good with its buyers' counts. Its finished holds stay for their time.
-- Returns whether there was such a good.

local already_so = require("store.already_so")
local batch = require("store.batch")
local call = require("store.call")
local current = require("stock.current")
local deletions = require("stock.deletions")
local events = require("stock.events")
local goods = require("stock.goods")
local keys = require("store.keys")
local refuse = require("store.refuse")
local validate = require("store.validate")

return function(good_id)
  local good = current.good(good_id)
  if not good then
    return already_so(false, "there is no such good")
  elseif good.held > 0 then
    goods.require_settled(good)
    refuse("Conflict", "%d of its units are held: confirm or cancel their holds first", good.held)
  end
  validate.key_type("ZCARD", keys.good_deadlines)

  local released, next_tally = good.released, (good.tally or 0) + 1
  deletions.apply(good_id, next_tally, batch.now())
  call("ZREM", keys.good_deadlines, good_id)
  good.total, good.released, good.rules, good.period_number, good.first_tally = 0, 0, nil, nil, nil
  good.tally, good.deleted_at = next_tally, batch.now()
  goods.moved(good, events.STOCK_DELETED, nil, nil, released)
  goods.remove(good)
  return true
end
