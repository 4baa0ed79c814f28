-- A board's rewards as they are stored: "TO_RANK:AMOUNT " for each, by rising rank. Those of a period
-- start with "@THRESHOLD " if the board has a `reward_threshold`.

local validate = require("store.validate")

local rewards = {}

local ONE, THRESHOLD = "(%d+):(%d+) ", "^@(%-?%d+) "

-- Returns the stored text of `field` in `key`, unless it is damaged.
function rewards.validate(text, key, field)
  local rest = text:gsub(THRESHOLD, ""):gsub(ONE, "")
  return rest == "" and text or validate.fail(key, "%s has no rewards", field)
end

-- The rewards of the board's periods that have none of their own.
function rewards.of(board)
  local threshold = board.rewards and board.reward_threshold
  return (threshold and string.format("@%d ", threshold) or "") .. (board.rewards or "")
end

-- A list of the protocol's `Reward`.
function rewards.parse(text)
  local list = {}
  for to_rank, amount in text:gmatch(ONE) do
    list[#list + 1] = { to_rank = tonumber(to_rank), amount = tonumber(amount) }
  end
  return list
end

-- The prize for a rank and a score on a board with this `order`, or nil.
function rewards.amount_for(text, rank, score, order)
  local threshold = tonumber(text:match(THRESHOLD)) or score
  if score ~= threshold and (score < threshold) == (order == "desc") then
    return nil
  end
  for to_rank, amount in text:gmatch(ONE) do
    if rank <= tonumber(to_rank) then
      return tonumber(amount)
    end
  end
end

return rewards
