-- Returns a player's row, or nil.

return require("players.player").row
