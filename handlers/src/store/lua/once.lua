-- Request ids: a call's outcome is stored in the same run as its effect, and a retry is given that.

local batch = require("store.batch")
local codes = require("codes")
local keys = require("keys")

local requests_by_call, request_keys = {}, {}
for position, request in ipairs(batch.requests) do
  local number, key = request[1], keys.request .. request[2]
  request[2], request_keys[position], requests_by_call[number] = key, key, request
end

local stored = {}
for position, outcome in ipairs(redis.call("MGET", unpack(request_keys))) do
  stored[request_keys[position]] = outcome
end

local OTHER_PARAMETERS = {
  code = codes.Conflict,
  message = "this request_id was used before with other parameters",
}

-- A refusal is an outcome too, unless it invites another try.
local function is_final(succeeded, result)
  return succeeded or type(result) == "table" and result.code < codes.Unavailable
end

-- Like `pcall(run, ...)` for the call with this number, but at most once for its request id.
return function(number, run, ...)
  local request = requests_by_call[number]
  if not request then
    return pcall(run, ...)
  end
  local key, fingerprint, seconds = request[2], request[3], request[4]
  if stored[key] then
    local first_fingerprint, succeeded, result = cmsgpack.unpack(stored[key])
    if first_fingerprint ~= fingerprint then
      return false, OTHER_PARAMETERS
    end
    return succeeded, result
  end
  local succeeded, result = pcall(run, ...)
  if is_final(succeeded, result) then
    stored[key] = cmsgpack.pack(fingerprint, succeeded, result)
    redis.call("SET", key, stored[key], "EX", string.format("%d", seconds))
  end
  return succeeded, result
end
