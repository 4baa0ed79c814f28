-- The optional fields of a board's hash.

local rewards = require("prizes.rewards")
local validate = require("store.validate")

local positive = validate.positive

local PARSERS = {
  starts_at = validate.time,
  ends_at = validate.time,
  every = positive,
  subscore = validate.one_of({ desc = true, asc = true }),
  ties = validate.one_of({ shared = true }),
  group_size = positive,
  max_submissions = positive,
  rewards = rewards.validate,
  reward_threshold = validate.integer,
  currency = validate.name,
  members = validate.one_of({ teams = true }),
  metadata = tostring,
  -- 1 once `FinalizeBoard` has run.
  final = positive,
}

local options = {}

-- Those that `CreateBoard` takes.
options.GIVEN = "starts_at ends_at every subscore ties group_size max_submissions rewards currency metadata"
  .. " reward_threshold members"

-- The value of a stored field, or nil if this release does not know the field.
function options.parse(text, key, field)
  return PARSERS[field] and PARSERS[field](text, key, field)
end

return options
