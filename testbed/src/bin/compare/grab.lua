-- The direct way to give the user ARGV[1] a share from the list KEYS[1], noted in the hash KEYS[2].

if redis.call("HEXISTS", KEYS[2], ARGV[1]) == 1 then
  return -1
end
local share = redis.call("RPOP", KEYS[1])
if not share then
  return -2
end
redis.call("HSET", KEYS[2], ARGV[1], share)
return tonumber(share)
