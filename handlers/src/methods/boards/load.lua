-- Stores results, each as a new arrival. Returns how many of the members are new.
--
-- period: {cadence, number}, or nil for the current one.
-- rows: {member, score, subscore, metadata, group} for each, where the last three may be nil.

local overwrite = require("boards.overwrite")

return function(name, period, rows)
  local results = {}
  for place, row in ipairs(rows) do
    results[place] = { member = row[1], score = row[2], subscore = row[3], metadata = row[4], group = row[5] }
  end
  return overwrite.all(overwrite.open(name, period), results, false)
end
