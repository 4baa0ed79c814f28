std = "lua51"
read_globals = { "ARGV", "cmsgpack", "redis" }
max_line_length = 110
