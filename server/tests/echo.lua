-- Returns its argument, or raises it if it has a `code`.

return function(value)
  return value.code and error(value) or value
end
