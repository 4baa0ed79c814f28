-- The function that runs a command, as gate.lua describes it.

return require("store.gate").call
