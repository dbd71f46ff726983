-- Each change to a cluster's keys, as one atomic step. docs/cluster.md lists the keys.
-- KEYS[1] is their prefix and ARGV[1] names the step. A step is harmless if it runs twice, as a reply may be
-- lost. Leases follow Redis's clock alone.
local prefix, call = KEYS[1], redis.call
local group, types = 'nodes', {'oj', 'botzone', 'judge0'}
local totals, finished, submissions = prefix .. 'totals', prefix .. 'finished', prefix .. 'submissions'
-- Judge0's lie apart, since a node of version 0.1.0 would send them as it sends the others.
local callbacks, judge0_callbacks = prefix .. 'callbacks', prefix .. 'callbacks:judge0'
local nodes, node_loads = prefix .. 'nodes', prefix .. 'node-loads'
local steps = {}

local function queue_of(kind) return prefix .. 'queue:' .. kind end
local function job_of(id) return prefix .. 'job:' .. id end
local function callbacks_of(id) return id:find('^judge0/') and judge0_callbacks or callbacks end

local function now_ms()
  local time = call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function subtract(total, amount)
  return call('HINCRBY', totals, total, string.format('%d', -amount))
end

-- Entries are deleted one by one, since trimming by length would also drop those that are pending.
local function remove_entry(kind, entry)
  call('XACK', queue_of(kind), group, entry)
  call('XDEL', queue_of(kind), entry)
end

local function forget_job(id)
  call('UNLINK', job_of(id))
  if id:find('^judge0/') then call('ZREM', submissions, id) end
end

-- A node of version 0.1.0 trims the oldest results, but leaves them in the list of submissions.
local function unlist_the_forgotten(most)
  for _, id in ipairs(call('ZRANGE', submissions, 0, most - 1)) do
    if call('EXISTS', job_of(id)) == 0 then call('ZREM', submissions, id) end
  end
end

-- A result joins those that may be forgotten only when no callback needs it.
local function retire(id, size, most, most_bytes)
  local count, bytes = call('RPUSH', finished, id), call('HINCRBY', totals, 'result_bytes', size)
  for _ = 1, 100 do
    if count == 1 or (count <= tonumber(most) and bytes <= tonumber(most_bytes)) then return end
    local oldest = call('LPOP', finished)
    count, bytes = count - 1, subtract('result_bytes', call('HSTRLEN', job_of(oldest), 'result'))
    forget_job(oldest)
  end
end

local function hand_over(id, node, interruptions)
  call('HSET', job_of(id), 'state', 'active', 'node', node, 'interruptions', interruptions)
  return {id, interruptions, unpack(call('HMGET', job_of(id), 'request', 'request_id', 'traceparent',
                                         'tracestate', 'finish_url', 'accepted_at'))}
end

local function move_to_back(kind, entry, id)
  remove_entry(kind, entry)
  call('HSET', job_of(id), 'entry', call('XADD', queue_of(kind), '*', 'job', id))
end

-- Callers take turns as in turns.hpp. The stream still has every job, for nodes of version 0.1.0, which take
-- them in its order and leave them in `turns`.
local function turns_of(kind) return prefix .. 'turns:' .. kind, prefix .. 'last-turns:' .. kind end

-- The waiting job whose turn it is, with its turn and entry. One that has been interrupted has no turn.
local function next_in_turn(kind)
  local turns = turns_of(kind)
  for _ = 1, 100 do
    local id, turn = unpack(call('ZRANGE', turns, 0, 0, 'WITHSCORES'))
    if not id then return end
    local job = call('HMGET', job_of(id), 'state', 'entry', 'interruptions')
    if job[1] == 'waiting' and job[3] == '0' then return id, tonumber(turn), job[2] end
    call('ZREM', turns, id)
  end
end

local function give_turn(kind, id, caller)
  local turns, last_turns = turns_of(kind)
  local _, present = next_in_turn(kind)
  if not present then call('DEL', last_turns) end
  local turn = math.max(present or 0, (call('HGET', last_turns, caller) or -1) + 1)
  call('HSET', last_turns, caller, turn)
  call('ZADD', turns, turn, id)
end

-- Deleting a consumer would orphan its pending entries.
local function forget_node(node)
  for _, kind in ipairs(types) do
    if #redis.pcall('XPENDING', queue_of(kind), group, '-', '+', 1, node) > 0 then return end
  end
  for _, kind in ipairs(types) do redis.pcall('XGROUP', 'DELCONSUMER', queue_of(kind), group, node) end
  call('ZREM', nodes, node)
  call('HDEL', node_loads, node)
end

-- The rest are eight values for each job. Its watcher is the node on which a caller waits for it, or ''.
function steps.add(kind, caller, most, most_bytes, ...)
  local values, per_job = {...}, 8
  if call('EXISTS', job_of(values[1])) == 1 then return 1 end
  local count = 0
  for _, each in ipairs(types) do count = count + call('XLEN', queue_of(each)) end
  local bytes = count > 0 and call('HGET', totals, 'queued_bytes') or 0
  for at = 1, #values, per_job do count, bytes = count + 1, bytes + #values[at + 1] end
  if count > tonumber(most) or bytes > tonumber(most_bytes) then return 0 end
  for at = 1, #values, per_job do
    local id, request, request_id, traceparent, tracestate, finish_url, accepted_at, watcher = unpack(values, at)
    call('HSET', job_of(id), 'entry', call('XADD', queue_of(kind), '*', 'job', id), 'type', kind,
         'state', 'waiting', 'interruptions', 0, 'request', request, 'request_id', request_id,
         'traceparent', traceparent, 'tracestate', tracestate, 'finish_url', finish_url, 'accepted_at', accepted_at)
    if watcher ~= '' then call('HSET', job_of(id), 'watcher', watcher) end
    if kind == 'judge0' then
      unlist_the_forgotten(2)
      call('ZADD', submissions, accepted_at, id)
    end
    give_turn(kind, id, caller)
  end
  call('HSET', totals, 'queued_bytes', bytes)
  return 1
end

-- For an entry that XREADGROUP gave to the node. If it is another job's turn, the node gets that one instead.
function steps.begin(node, kind, entry, id)
  local job = call('HMGET', job_of(id), 'entry', 'state', 'node', 'interruptions')
  if job[1] ~= entry then return remove_entry(kind, entry) end
  if job[2] ~= 'waiting' and job[3] ~= node then return end
  local turns = turns_of(kind)
  local due, due_turn, due_entry = next_in_turn(kind)
  local own_turn = job[2] == 'waiting' and call('ZSCORE', turns, id)
  if due and own_turn and due_turn < tonumber(own_turn) then
    move_to_back(kind, entry, id)
    call('XCLAIM', queue_of(kind), group, node, 0, due_entry, 'FORCE', 'JUSTID')
    id, job[4] = due, 0
  end
  call('ZREM', turns, id)
  return hand_over(id, node, job[4])
end

-- XAUTOCLAIM looks at only ten entries for each that is wanted. So one node reads them all, and if none is
-- stale the others need not for a while.
function steps.claim(node, kind, claim_ms, rest_ms, most_interruptions)
  local queue, swept = queue_of(kind), prefix .. 'swept:' .. kind
  if call('EXISTS', swept) == 1 then return end
  local stale = call('XPENDING', queue, group, 'IDLE', claim_ms, '-', '+', 64)
  if #stale == 0 then call('SET', swept, 1, 'PX', rest_ms) end
  for _, pending in ipairs(stale) do
    local entry = pending[1]
    local found = call('XRANGE', queue, entry, entry)[1]
    local id = found and found[2][2] or ''
    local job = call('HMGET', job_of(id), 'entry', 'state', 'node', 'interruptions')
    if job[1] ~= entry then
      remove_entry(kind, entry)
    else
      local interruptions = job[4] + (job[2] == 'active' and job[3] ~= node and 1 or 0)
      if interruptions <= tonumber(most_interruptions) then
        call('XCLAIM', queue, group, node, 0, entry, 'JUSTID')
        return hand_over(id, node, interruptions)
      end
    end
  end
end

function steps.give_back(node, id, interruptions)
  local job = call('HMGET', job_of(id), 'entry', 'state', 'node', 'type')
  if job[2] ~= 'active' or job[3] ~= node then return end
  if tonumber(interruptions) >= 2 then
    -- It may be what ends daemons. Left pending and stale, it comes back through a claim, apart from other suspects.
    call('XCLAIM', queue_of(job[4]), group, node, 0, job[1], 'IDLE', 86400000, 'JUSTID')
    call('HSET', job_of(id), 'state', 'waiting', 'interruptions', interruptions)
    return
  end
  move_to_back(job[4], job[1], id)
  call('HSET', job_of(id), 'state', 'waiting', 'interruptions', interruptions)
end

-- The first result stands, whoever holds the job by now. The rest are pairs of a bot's id and globaldata.
function steps.finish(node, id, result, failed_reason, at, lease_ms, most, most_bytes, lifetime_ms, ...)
  local key = job_of(id)
  local job = call('HMGET', key, 'entry', 'node', 'type', 'finish_url', 'watcher')
  if not job[1] then return job[2] == node and 1 or 0 end
  remove_entry(job[3], job[1])
  subtract('queued_bytes', call('HSTRLEN', key, 'request'))
  call('HDEL', key, 'entry', 'request')
  call('HSET', key, 'state', failed_reason == '' and 'completed' or 'failed', 'node', node, 'result', result,
       'failed_reason', failed_reason, 'finished_at', at)
  local written = {...}
  for index = 1, #written, 2 do
    call('SET', prefix .. 'globaldata:' .. written[index], written[index + 1], 'PX', lifetime_ms)
  end
  if job[4] == '' then
    retire(id, #result, most, most_bytes)
  else
    call('ZADD', callbacks_of(id), now_ms() + lease_ms, id)
  end
  if job[5] and job[5] ~= node then
    call('RPUSH', prefix .. 'ended:' .. job[5], id)
    call('EXPIRE', prefix .. 'ended:' .. job[5], 60)
  end
  return 1
end

function steps.remove(id, stage)
  local key = job_of(id)
  local state, kind, entry = unpack(call('HMGET', key, 'state', 'type', 'entry'))
  if stage == 'waiting' then
    if state ~= 'waiting' then return 0 end
    remove_entry(kind, entry)
    call('ZREM', (turns_of(kind)), id)
    subtract('queued_bytes', call('HSTRLEN', key, 'request'))
  elseif not state or entry then
    return 0
  elseif call('ZREM', callbacks_of(id), id) == 0 and call('LREM', finished, -1, id) == 1 then
    subtract('result_bytes', call('HSTRLEN', key, 'result'))
  end
  forget_job(id)
  return 1
end

function steps.submissions(first, last)
  unlist_the_forgotten(1000)
  return {call('ZCARD', submissions), call('ZRANGE', submissions, first, last, 'REV')}
end

function steps.take_callback(lease_ms)
  local now = now_ms()
  local function first_due(key) return call('ZRANGEBYSCORE', key, '-inf', now, 'WITHSCORES', 'LIMIT', 0, 1) end
  local due, other = first_due(callbacks), first_due(judge0_callbacks)
  local id = tonumber(other[2] or math.huge) < tonumber(due[2] or math.huge) and other[1] or due[1]
  if not id then return end
  local job = call('HMGET', job_of(id), 'finish_url', 'request_id', 'traceparent', 'tracestate', 'failures')
  if not job[1] then return call('ZREM', callbacks_of(id), id) end
  call('ZADD', callbacks_of(id), now + lease_ms, id)
  return {id, unpack(job)}
end

function steps.delay_callback(id, delay_ms, failures)
  if not call('ZSCORE', callbacks_of(id), id) then return end
  call('ZADD', callbacks_of(id), now_ms() + delay_ms, id)
  call('HSET', job_of(id), 'failures', failures)
end

function steps.end_callback(id, most, most_bytes)
  if call('ZREM', callbacks_of(id), id) == 0 then return end
  retire(id, call('HSTRLEN', job_of(id), 'result'), most, most_bytes)
end

-- The rest are the ids of `job_count` jobs, and then those of callbacks.
function steps.heartbeat(node, load, lease_ms, forget_ms, job_count, ...)
  local now = now_ms()
  for index, id in ipairs({...}) do
    if index > tonumber(job_count) then
      call('ZADD', callbacks_of(id), 'XX', 'GT', now + lease_ms, id)
    else
      -- XCLAIM alone would take back a job that another node has claimed.
      local job = call('HMGET', job_of(id), 'entry', 'state', 'node', 'type')
      if job[2] == 'active' and job[3] == node then
        redis.pcall('XCLAIM', queue_of(job[4]), group, node, 0, job[1], 'JUSTID')
      end
    end
  end
  call('ZADD', nodes, now, node)
  call('HSET', node_loads, node, load)
  local gone = call('ZRANGEBYSCORE', nodes, '-inf', now - forget_ms, 'LIMIT', 0, 1)[1]
  if gone then forget_node(gone) end
end

-- The rest are the ids of callbacks that it did not get to.
function steps.leave(node, ...)
  for _, id in ipairs({...}) do call('ZADD', callbacks_of(id), 'XX', 0, id) end
  forget_node(node)
end

function steps.depth()
  local all, active = 0, 0
  for _, kind in ipairs(types) do
    all = all + call('XLEN', queue_of(kind))
    active = active + (redis.pcall('XPENDING', queue_of(kind), group)[1] or 0)
  end
  return {math.max(all - active, 0), active, call('ZCARD', callbacks) + call('ZCARD', judge0_callbacks)}
end

function steps.nodes()
  local now, seen, found = now_ms(), call('ZRANGE', nodes, 0, -1, 'WITHSCORES'), {}
  for index = 1, #seen, 2 do
    table.insert(found, {seen[index], now - seen[index + 1], call('HGET', node_loads, seen[index])})
  end
  return found
end

return steps[ARGV[1]](unpack(ARGV, 2))
