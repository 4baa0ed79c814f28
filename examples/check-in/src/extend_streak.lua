-- Counts today in a player's streak. Returns the `Streak`.

local ranknode = require("ranknode")

return function(player_id)
  local key, today = ranknode.keys.streak .. player_id, math.floor(ranknode.now() / 86400000)
  local stored = ranknode.call("HMGET", key, "last_day", "days", "longest")
  local last_day = tonumber(stored[1])
  if last_day == today then
    ranknode.refuse("Conflict", "today is counted already")
  end
  local days = last_day == today - 1 and stored[2] + 1 or 1
  local longest = math.max(days, tonumber(stored[3]) or 0)
  ranknode.call("HSET", key, "last_day", today, "days", days, "longest", longest)
  return { days = days, longest = longest }
end
