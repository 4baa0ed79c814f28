-- Gives a record its packed `totals` from the ledger with this id, through its subject's `module`. Returns a
-- list that has the cause if that failed, since a damaged key must not keep the whole partition from serving.

local take_step = require("recovery.take_step")

return function(healer, step, module, ledger, totals)
  take_step(healer, step)
  local succeeded, failure = pcall(require(module).restore, cmsgpack.unpack(totals), ledger)
  return { not succeeded and (failure.message or tostring(failure)) or nil }
end
