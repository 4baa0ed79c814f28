-- Returns whether `BanUser` has banned the user.

local bans = require("boards.bans")

return function(user_id)
  return bans.is_user_banned(user_id)
end
