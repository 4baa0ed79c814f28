-- Takes some of the envelopes that have left Redis out of the lists. Returns whether there may be more.

local keys = require("store.keys")
local lists = require("envelopes.lists")
local sweep = require("store.sweep")

return function()
  return sweep(keys.envelope_departures, function(departure)
    lists.depart(departure)
  end)
end
