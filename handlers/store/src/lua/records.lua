-- Hashes of money and stock, read at most once in a run and written at most once, at its end.

local batch = require("store.batch")
local store_record = require("store.store_record")

-- Makes the access to one kind of record. `kind` has:
--   load        function(id): the record, with its `id` and `has_changed = false`, or false if there is none
--   save        function(record, ledger): stores it. With a ledger, it returns its row for `journal.lua`
--   table_name  the ledger's table for it
return function(kind)
  local load, save = kind.load, kind.save
  local records, cache, changed, changed_count = {}, {}, {}, 0
  local is_current, ledger, add_event

  local function save_all()
    local rows = {}
    for position = 1, changed_count do
      rows[position] = save(changed[position], ledger)
    end
    if ledger then
      require("store.journal").add_snapshots(kind.table_name, rows)
    end
  end

  -- The record with this id, or false.
  function records.find(id)
    local record = cache[id]
    if record == nil then
      if not is_current then
        require("store.phase").require_current()
        is_current = true
      end
      record = load(id)
      cache[id] = record
    end
    return record
  end

  -- Adds a record that `find` did not find. It is stored only after a call of `moved`.
  function records.add(record)
    cache[record.id] = record
    return record
  end

  -- Says that the record has changed, and by what event. The rest is as for `journal.add`.
  function records.moved(record, event, user_id, hold_id, amount, details)
    if not record.has_changed then
      changed_count = changed_count + 1
      record.has_changed, changed[changed_count] = true, record
      if changed_count == 1 then
        ledger = store_record.read().ledger
        add_event = ledger and require("store.journal").add
        batch.finally("records", save_all)
      end
    end
    if add_event then
      add_event(event, record.id, user_id, hold_id, amount, details)
    end
  end

  return records
end
