-- Hashes of money and stock, read at most once in a run and written at most once, at its end.

local batch = require("store.batch")
local journal = require("store.journal")
local per_run = require("store.per_run")
local phase = require("store.phase")
local store_record = require("store.store_record")
local undo = require("store.undo")

-- Makes the access to one kind of record. `kind` has:
--   load        function(id): the record, with its `id`, or false if there is none
--   save        function(record, ledger): stores it. With a ledger, it returns its row for `journal.lua`
--   table_name  the ledger's table for it
return function(kind)
  local load, save = kind.load, kind.save
  local records = {}

  -- By id.
  local found = per_run.value(function()
    phase.require_current()
    return {}
  end)

  local function save_all(changed)
    local ledger, rows = changed.ledger, {}
    for position = 1, #changed do
      local row = save(changed[position], ledger)
      if row then
        rows[position] = row
      end
    end
    if ledger and changed[1] then
      journal.add_snapshots(kind.table_name, rows)
    end
  end

  -- A list of the records that have changed, which also has the store's `ledger`.
  local changed_records = per_run.value(function()
    local changed = { ledger = store_record.for_money().ledger }
    batch.finally("records", function()
      save_all(changed)
    end)
    return changed
  end)

  -- The record with this id, or false. A call must find each record that it changes, and not keep one from an
  -- earlier call, since this is where a change is made ready to be undone.
  function records.find(id)
    local cache = found()
    local record = cache[id]
    if record == nil then
      record = load(id)
      cache[id] = record
      if batch.undo then
        undo.note(rawset, cache, id)
      end
    elseif batch.undo and record then
      undo.keep(record)
    end
    return record
  end

  -- Adds a record that `find` did not find. It is stored only after a call of `moved`.
  function records.add(record)
    found()[record.id] = record
    if batch.undo then
      undo.note(rawset, found(), record.id)
    end
    return record
  end

  -- Has `find` miss a record whose key has been deleted. `save` is still given it, for its last row.
  function records.remove(record)
    found()[record.id] = false
    if batch.undo then
      undo.note(rawset, found(), record.id, record)
    end
  end

  -- Says that the record has changed, and by what event. The rest is as for `journal.add`.
  function records.moved(record, event, user_id, hold_id, amount, details)
    local changed = changed_records()
    if not record.has_changed then
      record.has_changed, changed[#changed + 1] = true, record
      if batch.undo then
        undo.note(table.remove, changed)
      end
    end
    if changed.ledger then
      journal.add(event, record.id, user_id, hold_id, amount, details)
    end
  end

  return records
end
