-- Returns the `Inspection` of the audit, or nil if the board has had no winner. Its sums are the prizes in a
-- page of claims, with those of the dropped periods on the first, and the claims of periods that are open.
--
-- cursor: {a period's number, where its page starts}, or nil for the first.

local calendar = require("boards.calendar")
local call = require("store.call")
local keys = require("store.keys")
local payouts = require("prizes.payouts")
local util = require("store.util")
local validate = require("store.validate")

local PAGE_ROWS = 400

local TOTALS = { paid = true, ledger = true, revision = true }

-- The sum of the parts of the periods that are gone, and the numbers of the others, in order.
local function read_parts(name, states)
  local key, dropped, numbers = keys.payouts .. name, 0, {}
  local fields = call("HGETALL", key)
  for position = 1, #fields, 2 do
    local number = tonumber(fields[position])
    if number and states[number] then
      numbers[#numbers + 1] = number
    elseif not TOTALS[fields[position]] then
      dropped = dropped + validate.integer(fields[position + 1], key, "a period's part")
    end
  end
  table.sort(numbers)
  return dropped, numbers
end

return function(id, cursor)
  local payout = payouts.find(id)
  if call("EXISTS", keys.payouts .. id) == 0 then
    return nil
  end
  local states = calendar.stored(id)
  local dropped, numbers = read_parts(id, states)
  local number, scan_cursor = unpack(cursor or { numbers[1], 0 })
  local claimed, open_claims, next_page = cursor and 0 or dropped, 0, nil
  if number then
    local key = keys.claims .. calendar.key_suffix(id, number)
    local page = call("HSCAN", key, util.digits(scan_cursor), "COUNT", PAGE_ROWS)
    for position = 2, #page[2], 2 do
      local prize = payouts.parse_prize(page[2][position], key)
      claimed = claimed + (prize.claimed_at and prize.amount or 0)
    end
    open_claims = states[number] == "open" and #page[2] / 2 or 0
    next_page = page[1] ~= "0" and { number, tonumber(page[1]) } or nil
    for _, later in ipairs(numbers) do
      next_page = next_page or later > number and { later, 0 } or nil
    end
  end
  return {
    record = { paid = payout.paid, ledger = payout.ledger, revision = payout.revision },
    sums = { claimed, open_claims },
    next = next_page,
    version = cmsgpack.pack(payout.paid, dropped),
  }
end
