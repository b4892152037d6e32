-- A replica whose reads were overtaken claims those keys, and others that need them
-- queue behind it. Otherwise the replica furthest from the server would lose every
-- race for a busy counter. Claims only settle the order: commits are safe without.

-- LEASE is how long a claim outlasts its replica's last request.
local LEASE = 250000

local turns, lapsed = {}, {}
local fields = read('HGETALL', 'turns')
for i = 1, #fields, 2 do
  local turn = cmsgpack.unpack(fields[i + 1])
  if math.abs(now - turn.seen) < LEASE then
    turns[fields[i]] = turn
  else
    lapsed[#lapsed + 1] = fields[i]
  end
end

-- count_ahead counts the earlier claims on what a replica reads, and adds their keys to contested.
local function count_ahead(replica, reads, contested)
  local mine, ahead = turns[replica], 0
  for other, turn in pairs(turns) do
    if not mine or turn.since < mine.since or turn.since == mine.since and other < replica then
      local blocks = 0
      for _, wanted in ipairs(reads) do
        if turn.keys[wanted.Command[2]] then
          contested[wanted.Command[2]], blocks = true, 1
        end
      end
      ahead = ahead + blocks
    end
  end
  return ahead
end

-- claim adds to a replica's claim, or renews it. A server that refuses writes
-- still answers reads, so failures are ignored.
local function claim(replica, contested)
  local turn = turns[replica] or next(contested) and { since = now, keys = {} }
  if not turn then
    return false
  end
  for key in pairs(contested) do
    turn.keys[key] = true
  end
  turn.seen = now
  for _, other in ipairs(lapsed) do
    redis.pcall('HDEL', prefix .. 'turns', other)
  end
  redis.pcall('HSET', prefix .. 'turns', replica, cmsgpack.pack(turn))
  redis.pcall('PEXPIREAT', prefix .. 'turns', digits(deadline(now + LEASE)))
  return true
end
