-- The frame of the library. The linker puts its name and a function for each module in the places of the two
-- marks.
--
-- While a library loads, Redis lets it see none of Lua's own functions. So modules are set up by the first
-- run that needs them.

local NAME = "--[[name]]"

-- Every module gets these as local variables, which are quicker to reach than global ones.
-- luacheck: push ignore 231
local ipairs, math, next, pairs, pcall, select, string, tonumber, type, unpack
-- luacheck: pop

-- By name: the function that sets a module up, and what that has returned.
local makers, modules = {}, {} -- luacheck: ignore 241

local function require(name)
  local module = modules[name] or makers[name]()
  modules[name] = module
  return module
end

--[[makers]]

local runner

-- Other builds tell by this whether any node still uses the library.
local run_count = 0

local function set_up()
  ipairs, math, next, pairs, pcall = _G.ipairs, _G.math, _G.next, _G.pairs, _G.pcall
  select, string, tonumber, type, unpack = _G.select, _G.string, _G.tonumber, _G.type, _G.unpack
  runner = require("store.runner")
  return runner
end

-- `Entry` in library.rs says which of these a node calls.
local function register(suffix, flags, is_full)
  redis.register_function({
    function_name = NAME .. suffix,
    flags = flags,
    callback = function(keys, arguments)
      run_count = run_count + 1
      return (runner or set_up())(keys[1], arguments[1], arguments[2], arguments[3], is_full)
    end,
  })
end

register("_write", {}, false)
register("_upkeep", { "allow-oom" }, true)
register("_read", { "no-writes" }, false)

-- This writes nothing, but lacks the flag that says so. Redis therefore refuses it whenever it would refuse
-- to load the library again, and so no node deletes a library at such a time.
redis.register_function(NAME .. "_runs", function()
  return run_count
end)
