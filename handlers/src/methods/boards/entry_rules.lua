-- The limits that a board may set on when and how often a member submits.

local call = require("store.call")
local keys = require("store.keys")
local refuse = require("store.refuse")
local util = require("store.util")
local validate = require("store.validate")

local rules = {}

function rules.require_within_schedule(board, at)
  if board.starts_at and at < board.starts_at then
    refuse("Conflict", "the score was made before the board's starts_at")
  elseif board.ends_at and at >= board.ends_at then
    refuse("Conflict", board.final and "the board has ended, and is final" or "the board has ended")
  end
end

-- Refuses a member who has no submission left in the period. Returns a function that counts this one.
function rules.require_submission_left(standings, member)
  local key, limit = keys.submissions .. standings.suffix, standings.board.max_submissions
  local made = validate.integer(call("HGET", key, member) or 0, key, "the member's count")
  if made >= limit then
    refuse("Conflict", "the member has used up the board's max_submissions of %d", limit)
  end
  return function()
    call("HSET", key, member, util.digits(made + 1))
  end
end

return rules
