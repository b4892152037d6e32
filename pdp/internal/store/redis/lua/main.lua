-- Carries out a request of script.go. It knows nothing of quotas or approvals.

-- evaluate returns what a read gives at the time t, as a list, and a hash of that.
local function evaluate(words, t)
  local filled = command(unpack(words))
  if filled[3] == '(now' then
    filled[3] = '(' .. digits(t)
  end
  local value = redis.call(unpack(filled))
  if type(value) ~= 'table' then
    value = { value and tostring(value) or nil }
  end
  return { Value = value, Hash = redis.sha1hex(cmsgpack.pack(value)) }
end

-- describe_server finds nothing if the user may not run INFO.
local function describe_server()
  local info, standbys = redis.pcall('INFO', 'server', 'replication'), 0
  if type(info) ~= 'string' then
    info = ''
  end
  for lag in string.gmatch(info, 'state=online,offset=%d+,lag=(%d+)') do
    if tonumber(lag) <= 1 then
      standbys = standbys + 1
    end
  end
  return { ID = string.match(info, 'run_id:(%x+)'), Standbys = standbys }
end

local function run(request)
  if not redis.acl_check_cmd then
    return { Status = 'too old' }
  end
  local format = redis.call('GET', KEYS[1])
  if format and format ~= FORMAT then
    return { Status = 'format', Format = format }
  end
  local replica, reads, done = request.Replica, request.Reads or {}, 'done:' .. request.Replica
  if request.Writes and request.Number <= tonumber(read('GET', done) or 0) then
    -- WAIT covers the earlier commit only if this connection has written after it.
    redis.pcall(unpack(command('PEXPIREAT', done, deadline(now + REFUND_PERIOD))))
    return { Status = 'committed' }
  end
  if request.Until and now > request.Until then
    return { Status = 'late' }
  end
  local contested = {}
  local ahead = count_ahead(replica, reads, contested)
  if ahead > 0 then
    return { Ahead = ahead, Claimed = claim(replica, contested) }
  end

  local t, results = request.Now or now, {}
  for i, wanted in ipairs(reads) do
    results[i] = evaluate(wanted.Command, t)
    if request.Now and wanted.Hash ~= '' and wanted.Hash ~= results[i].Hash then
      contested[wanted.Command[2]] = true
    end
  end
  if next(contested) then
    t = now
    for i, wanted in ipairs(reads) do
      results[i] = evaluate(wanted.Command, t)
    end
  elseif request.Writes or #reads == 0 then
    if request.Writes then
      table.insert(request.Writes, { 'set', done, request.Number, now + REFUND_PERIOD })
      commit(request.Writes, request.EvenIfFull)
    end
    if turns[replica] then
      redis.pcall('HDEL', prefix .. 'turns', replica)
    end
    return { Status = request.Writes and 'committed' or 'released' }
  end
  return { Now = t, Results = results, Server = describe_server(), Claimed = claim(replica, contested) }
end

-- ARGV[2] is the caller's time, which only the tests' clock reads.
local reply = run(cmsgpack.unpack(ARGV[3]))
reply.Created = read('GET', 'created') or redis.call('GET', KEYS[1]) and 'unknown' or nil
return cmsgpack.pack(reply)
