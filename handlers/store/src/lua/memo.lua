-- Makes a table that has `make(key)` under each key, from the first time that the key is looked up.
--
-- The values outlast the run, so `make` must use nothing but its key and constants. They must be tables,
-- which Lua drops again when it collects its garbage.

return function(make)
  return setmetatable({}, {
    __mode = "v",
    __index = function(made, key)
      local value = make(key)
      made[key] = value
      return value
    end,
  })
end
