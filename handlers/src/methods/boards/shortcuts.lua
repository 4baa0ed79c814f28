-- Spares a run's later scores the look-ups that its first score on a board has made.
--
-- `find()` is a table from a board's name to the `Standings` of its current period. The clock stands still
-- for the run, so that period stays the current one. `forget()` is to be called when a board or ban changes.

local per_run = require("store.per_run")

local find, forget = per_run.cache()

return { find = find, forget = forget }
