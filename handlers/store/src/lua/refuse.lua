-- Ends the present call with an error for its caller. Only an atomic call is undone, so an operation refuses
-- before its first write.
--
-- code: the name of an `ErrorCode`. message, ...: as for string.format.

local codes = require("codes")

return function(code, message, ...)
  error({ code = codes[code], message = string.format(message, ...) })
end
