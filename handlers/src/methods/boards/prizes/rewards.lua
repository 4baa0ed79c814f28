-- A board's rewards as they are stored: "TO_RANK:AMOUNT " for each, by rising rank.

local validate = require("store.validate")

local rewards = {}

local ONE = "(%d+):(%d+) "

-- Returns the stored text of `field` in `key`, unless it is damaged.
function rewards.validate(text, key, field)
  return text:gsub(ONE, "") == "" and text or validate.fail(key, "%s has no rewards", field)
end

-- A list of the protocol's `Reward`.
function rewards.parse(text)
  local list = {}
  for to_rank, amount in text:gmatch(ONE) do
    list[#list + 1] = { to_rank = tonumber(to_rank), amount = tonumber(amount) }
  end
  return list
end

-- The prize for a rank, or nil.
function rewards.amount_for(text, rank)
  for to_rank, amount in text:gmatch(ONE) do
    if rank <= tonumber(to_rank) then
      return tonumber(amount)
    end
  end
end

return rewards
