-- Returns the `Submission` of fingerprints.rs for each of these request ids whose reply is that of a
-- `SubmitScore`, and which format 1 may have stored.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("store.keys")
local store_record = require("store.store_record")

-- A standing has 12 digits of its arrival, the score, a space and the metadata.
local SCORE_START = 13

local function read(digest)
  local fingerprint, _, page = cmsgpack.unpack(call("GET", keys.request .. digest))
  local score, metadata = page.standings[1]:match("^(%-?%d+) (.*)", SCORE_START)
  return fingerprint
    and score
    and { digest = digest, fingerprint = fingerprint, score = tonumber(score), metadata = metadata }
end

return function(digests)
  -- Format 1's request ids have all expired by this time, which each upgrade and import moves on.
  if (store_record.read().ordinary_ids_until or 0) <= batch.now() then
    return {}
  end
  local submissions = {}
  for _, digest in ipairs(digests) do
    -- It fails for the reply of any other method, and for a key that has just expired.
    local has_entry, submission = pcall(read, digest)
    if has_entry and submission then
      table.insert(submissions, submission)
    end
  end
  return submissions
end
