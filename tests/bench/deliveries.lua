-- For wrk: sends the requests in the files that it is given, in turn, each time under a new id.

local requests, sent = {}, 0

function init(files)
  for index, file in ipairs(files) do
    local text = assert(io.open(file, "rb")):read("*a")
    requests[index] = { text:match("^(.-X%-GitHub%-Delivery: )%x+(.*)$") }
  end
end

function request()
  sent = sent + 1
  local parts = requests[sent % #requests + 1]
  return parts[1] .. string.format("%08x", math.random(0, 2 ^ 31 - 1)) .. parts[2]
end

function done(summary)
  io.write(string.format("%d %d %d\n", summary.requests, summary.errors.status, summary.duration))
end
