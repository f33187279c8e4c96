-- Makes the requests of one operation for wrk, and checks every answer.
-- Arguments: OPERATION ROWS SEED PEOPLE BODIES VERSIONS. Line N of PEOPLE holds the token of user N, and a cursor of
-- theirs. VERSIONS is where one run leaves for the next the versions of the tickets that it has edited.
local operation, rows, seed
local people, bodies = {}, {}
local sent = 0
wrong, first_wrong = 0, ""
versions, versions_file = {}, nil

-- The version of a ticket whose edit has not been answered.
local UNKNOWN = 0

local TICKETS, BOOKINGS = "/api/records/ticket", "/api/records/booking"
local YEAR_2000 = 946684800
local STATUSES = { "Open", "Doing", "Done" }

-- Records are dealt to the users in turn.
local function owner_of(id) return (id - 1) % #people + 1 end

local function send(user, method, path, body, headers)
  local head = method .. " " .. path .. " HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer " .. people[user].token
  head = head .. (headers or "")
  if not body then return head .. "\r\n\r\n" end
  return head .. "\r\nContent-Type: application/json\r\nContent-Length: " .. #body .. "\r\n\r\n" .. body
end

local function number(body, key) return tonumber(body:match('"' .. key .. '" ?: ?(%d+)')) end

local function has(body, text) return body:find(text, 1, true) ~= nil end

local function is_own(body) return number(body, "owner") == owner_of(number(body, "id")) end

local function is_ticket(body) return is_own(body) and has(body, '"Ticket ' .. number(body, "id") .. '"') end

-- So many records, or fifty, all of one owner.
local function is_page(body, length)
  local mine, count, at = '"owner":' .. number(body, "owner") .. ",", 0, 0
  while true do
    at = body:find(mine, at + 1, true)
    if not at then return count == (length or 50) end
    count = count + 1
  end
end

local function has_titles(body, title)
  return has(body, '"_title":"' .. title) and has(body, '"User ' .. number(body, "owner") .. '"')
end

local function is_titled(body, length)
  local newest = is_ticket(body) and number(body, "id") > rows - #people
  return newest and is_page(body, length) and has_titles(body, "Ticket ")
end

local function new_values(user)
  return ('{"title":"New for %d","body":"%s","amount":"12.50"}'):format(user, bodies[sent % #bodies + 1])
end

local function is_new(body)
  return number(body, "id") > rows and has(body, '"New for ' .. number(body, "owner") .. '"') and has(body, '"12.50"')
end

local function changed_values() return ('{"amount":"%d.07","status":"%s"}'):format(math.random(1e9), STATUSES[sent % 3 + 1]) end

local function is_changed(body) return is_ticket(body) and number(body, "version") > 1 and has(body, '.07"') end

local function random_key() return ("\r\nIdempotency-Key: %08x%08x%08x%08x"):format(math.random(2 ^ 31), math.random(2 ^ 31), seed, sent) end

local function instant(seconds) return os.date("!%Y-%m-%dT%H:%M:%SZ", seconds) end

local OPERATIONS = {
  list = {
    request = function(user) return send(user, "GET", TICKETS) end,
    check = function(body) return is_page(body) and is_ticket(body) and number(body, "id") > rows - #people end,
  },
  titled = {
    request = function(user) return send(user, "GET", TICKETS .. "?titles=true") end,
    check = is_titled,
  },
  -- What the interface sends when it opens the list. Nobody has more tickets than it counts.
  table = {
    request = function(user)
      return send(user, "GET", TICKETS .. "?titles=true&fields=id,title,amount,status,owner&count_up_to=1000&limit=150")
    end,
    check = function(body) return is_titled(body, 150) and number(body, "count") == rows / #people end,
  },
  read = {
    request = function(user, id) return send(user, "GET", TICKETS .. "/" .. id) end,
    check = is_ticket,
  },
  create = {
    status = 201,
    request = function(user) return send(user, "POST", TICKETS, new_values(user)) end,
    check = is_new,
  },
  update = {
    request = function(user, id) return send(user, "PATCH", TICKETS .. "/" .. id, changed_values()) end,
    check = is_changed,
  },
  -- What the interface sends when a form is saved.
  add = {
    status = 201,
    request = function(user) return send(user, "POST", TICKETS .. "?titles=true", new_values(user), random_key()) end,
    check = function(body) return is_new(body) and has_titles(body, "New for ") end,
  },
  edit = {
    request = function(_, id)
      while versions[id] == UNKNOWN do id = math.random(rows) end
      local headers = random_key() .. '\r\nIf-Match: "' .. (versions[id] or 1) .. '"'
      versions[id] = UNKNOWN
      return send(owner_of(id), "PATCH", TICKETS .. "/" .. id .. "?titles=true", changed_values(), headers)
    end,
    check = function(body)
      versions[number(body, "id")] = number(body, "version")
      return is_changed(body) and has_titles(body, "Ticket ")
    end,
  },
  deep = {
    request = function(user) return send(user, "GET", TICKETS .. "?after=" .. people[user].cursor) end,
    check = function(body) return is_page(body) and is_ticket(body) and number(body, "id") <= rows / 10 end,
  },
  search = {
    request = function(user, id) return send(user, "GET", TICKETS .. "?q=ref" .. id .. "x") end,
    check = function(body) return is_ticket(body) and not has(body, "},{") end,
  },
  sort = {
    request = function(user) return send(user, "GET", BOOKINGS .. "?sort=-minutes") end,
    check = function(body) return is_page(body) and is_own(body) and number(body, "minutes") > 1200 end,
  },
  book = {
    status = 201,
    request = function(user)
      -- A second of its own, in the last hour of any booked day, which the first bookings leave free.
      local room, day = sent % 100 + 1, math.floor(sent / 100) * 7919 % (rows / 100)
      local starts = YEAR_2000 + day * 86400 + 23 * 3600 + seed * 10 + math.floor(sent / rows)
      local values = '{"room":%d,"starts":"%s","ends":"%s"}'
      return send(user, "POST", BOOKINGS, values:format(room, instant(starts), instant(starts + 1)))
    end,
    check = function(body) return number(body, "id") > rows and number(body, "minutes") == 0 end,
  },
}

function init(arguments)
  operation, rows, seed = OPERATIONS[arguments[1]], tonumber(arguments[2]), tonumber(arguments[3])
  math.randomseed(seed)
  for line in io.lines(arguments[4]) do
    local token, cursor = line:match("(%S+) ?(%S*)")
    people[#people + 1] = { token = token, cursor = cursor }
  end
  for line in io.lines(arguments[5]) do bodies[#bodies + 1] = line end
  versions_file = arguments[6]
  for id, version in io.open(versions_file, "a+"):read("*a"):gmatch("(%d+) (%d+)") do
    versions[tonumber(id)] = tonumber(version)
  end
end

function request()
  sent = sent + 1
  local id = math.random(rows)
  return operation.request(owner_of(id), id)
end

function response(status, _, body)
  local ran, right = pcall(operation.check, body)
  if status == (operation.status or 200) and ran and right then return end
  wrong = wrong + 1
  if wrong == 1 then first_wrong = status .. " " .. body:sub(1, 400):gsub("\n", " ") end
end

local thread

function setup(only) thread = only end

function done(summary, latency)
  local file = io.open(thread:get("versions_file"), "w")
  for id, version in pairs(thread:get("versions")) do file:write(id, " ", version, "\n") end
  file:close()
  local errors = summary.errors
  local failures = thread:get("wrong") + errors.connect + errors.read + errors.write + errors.timeout
  local figures = "RESULT %d %d %d %d %s"
  print(figures:format(summary.requests, summary.duration, latency:percentile(99), failures, thread:get("first_wrong")))
end
