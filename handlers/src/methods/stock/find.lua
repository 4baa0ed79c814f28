-- Returns up to `count` ids of goods, between the ends `first` and `last` as ZRANGEBYLEX takes them.

return function(first, last, count)
  require("store.phase").require_current()
  return require("store.call")("ZRANGEBYLEX", require("keys").good_list, first, last, "LIMIT", "0", count)
end
