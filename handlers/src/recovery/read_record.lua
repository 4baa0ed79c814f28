-- Returns the partition's record.

return function(healer, step)
  require("recovery.take_step")(healer, step)
  return require("store.store_record").read()
end
