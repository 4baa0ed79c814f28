-- The direct way to sell ARGV[1] units of the good KEYS[1]. Returns how many.

local stock = redis.call("HMGET", KEYS[1], "total", "released")
if not stock[1] or stock[2] + ARGV[1] > tonumber(stock[1]) then
  return 0
end
redis.call("HINCRBY", KEYS[1], "released", ARGV[1])
return tonumber(ARGV[1])
