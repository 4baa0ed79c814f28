-- Stores the node's record in a partition that has none. Returns the partition's record.

return function()
  require("store.require_fit")()
  require("store.admission").refusal("write")
  return require("store.store_record").or_known()
end
