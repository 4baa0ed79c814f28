std = "lua51"
read_globals = { "ARGV", "cmsgpack", "redis" }
max_line_length = 110

-- The peers of the benchmark are scripts of their own, which are given their keys.
files["testbed"] = { read_globals = { "KEYS" } }
