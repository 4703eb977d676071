-- For wrk: sends the requests in the files that it is given, in turn.

local requests, sent = {}, 0

function init(files)
  for index, file in ipairs(files) do
    requests[index] = assert(io.open(file, "rb")):read("*a")
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function done(summary)
  io.write(string.format("%d %d %d\n", summary.requests, summary.errors.status, summary.duration))
end
