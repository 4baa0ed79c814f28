-- Stores whether ids with a tag go to the partition of that tag. Returns true.

return function(is_by_tag)
  require("store.writer").require_writable()
  require("store.store_record").write({ placed_by_tag = is_by_tag and 1 })
  return true
end
