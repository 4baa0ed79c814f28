-- Runs `commands`, each a list of words in which `@NAME` is one of our keys. Returns the last reply as text.

local ranknode = require("ranknode")

return function(commands)
  local reply
  for _, words in ipairs(commands) do
    for position, word in ipairs(words) do
      words[position] = word:sub(1, 1) == "@" and ranknode.keys[word:sub(2)] or word
    end
    reply = ranknode.call(unpack(words))
  end
  return type(reply) == "table" and cjson.encode(reply) or tostring(reply)
end
