-- Writes, and the removal of what has expired. Keys are named without their prefix.
--
-- A server does not roll back a script that fails. So writes are queued, and
-- commit makes them once nothing is left that could fail.

local prefix = ARGV[1]

-- BATCH bounds the cleanup that one run does in one index.
local BATCH = 256

-- Numbers are doubles, which hold every whole number up to 2^53. So do
-- cmsgpack and replies, but tostring, .. and cjson keep only 14 digits.
local function digits(n)
  return string.format('%.0f', n)
end

local function command(name, key, ...)
  local words = { name, prefix .. key, ... }
  for i = 3, #words do
    if type(words[i]) == 'number' then
      words[i] = digits(words[i])
    end
  end
  return words
end

local function read(...)
  return redis.call(unpack(command(...)))
end

local queue = {}

local function write(...)
  queue[#queue + 1] = command(...)
end

-- An index is a sorted set whose scores are the times at which its members
-- expire. ends has when each index that is written to will itself expire.
local ends = {}

-- trim removes members that had expired by t, ahead of the other writes.
local function trim(index, t)
  local expired = ends[index] and 0 or read('ZCOUNT', index, '-inf', t)
  if expired > 0 then
    table.insert(queue, 1, command('ZREMRANGEBYRANK', index, 0, math.min(expired, BATCH) - 1))
  end
end

-- These are the writes that Go can ask for, beside Redis's own commands.
local writers = {}

function writers.set(key, value, expires)
  write('SET', key, value, 'PXAT', deadline(expires))
end

function writers.expire(key, expires)
  write('PEXPIREAT', key, deadline(expires))
end

-- enter adds to an index that expires with its last member.
function writers.enter(index, member, expires)
  trim(index, now)
  local last = ends[index] or tonumber(read('ZRANGE', index, -1, -1, 'WITHSCORES')[2]) or 0
  ends[index] = math.max(last, expires)
  write('ZADD', index, expires, member)
end

function writers.leave(index, member)
  read('ZCARD', index) -- A key of another type fails here, before any write.
  write('ZREM', index, member)
end

-- retain is for an index that has a clock and a lifetime of its own.
function writers.retain(index, from, expires)
  trim(index, from)
  ends[index] = expires
end

-- clean_up moves the expiry of counters that are gone from counts to floors.
local function clean_up()
  local expired = read('ZRANGEBYSCORE', 'counts', '-inf', now - CLEANUP_DELAY, 'WITHSCORES', 'LIMIT', 0, BATCH)
  for i = 1, #expired, 2 do
    local slot, expires = string.match(expired[i], '^%d+'), tonumber(expired[i + 1])
    if expires > tonumber(read('HGET', 'floors', slot) or 0) then
      write('HSET', 'floors', slot, expires)
    end
    write('ZREM', 'counts', expired[i])
  end
end

local function check_permissions()
  local checked = {}
  for _, words in ipairs(queue) do
    if not checked[words[1]] and not redis.acl_check_cmd(unpack(words)) then
      error({ err = 'NOPERM the user may not run ' .. words[1] })
    end
    checked[words[1]] = true
  end
end

-- commit makes all of the writes or none. A server that is full, read-only or
-- short of replicas refuses only a script's first write, so that is one which
-- any of them would refuse. To get past a full one, it is a deletion.
local function commit(writes, even_if_full)
  clean_up()
  for _, words in ipairs(writes) do
    if writers[words[1]] then
      writers[words[1]](unpack(words, 2))
    else
      write(unpack(words))
    end
  end
  for index, expires in pairs(ends) do
    writers.expire(index, expires)
  end
  check_permissions()
  if even_if_full then
    read('UNLINK', 'nothing')
  end
  redis.call('SET', KEYS[1], FORMAT, 'NX')
  read('SET', 'created', now, 'NX')
  for _, words in ipairs(queue) do
    redis.call(unpack(words))
  end
end
