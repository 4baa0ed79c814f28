std = "lua51"
read_globals = { "cjson", "cmsgpack", "struct" }
max_line_length = 110

-- Every command goes through gate.lua, so few files may reach Redis by themselves.
for _, name in ipairs({ "gate", "library", "permissions" }) do
  files["handlers/store/src/lua/" .. name .. ".lua"] = { read_globals = { "redis" } }
end
files["testbed"] = { read_globals = { "ARGV", "KEYS", "redis" } }
