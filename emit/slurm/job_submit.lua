local MEASURES = {
  { "minutes", "a time limit of", " minutes" },
  { "nodes", "a node count of", "" },
  { "cores", "a core count of", "" },
  { "memory", "a total memory of", " MiB" },
  { "memory_per_core", "a memory per core of", " MiB" },
}

-- Slurm passes this script no group names. Results are cached for a minute, because slurmctld
-- blocks on each lookup.
local people, people_since = {}, 0
local function get_user(uid)
  if os.time() - people_since > 60 then people, people_since = {}, os.time() end
  if not people[uid] then
    local id = assert(io.popen(string.format("/usr/bin/id -un %.0f && /usr/bin/id -Gnz %.0f", uid, uid)))
    local names = {}
    for name in id:read("*a"):gmatch("%C+") do names[#names + 1] = name end
    id:close()
    assert(#names > 1, "cannot look up user " .. uid)
    people[uid] = { name = table.remove(names, 1), groups = names }
  end
  return people[uid]
end

local function is_allowed(list, name)
  if list.names[name] == nil then return list.open end
  return list.names[name]
end

local function has_group(queue, uid)
  local groups = get_user(uid).groups
  if is_allowed(queue.groups, groups[1]) then return true end
  for i = 2, queue.primary_only and 1 or #groups do
    if queue.groups.names[groups[i]] then return true end
  end
  return false
end

local function may_use(queue, uid)
  local by_name = not queue.users or is_allowed(queue.users, get_user(uid).name)
  if queue.either then return by_name or has_group(queue, uid) end
  return by_name and (not queue.groups or has_group(queue, uid))
end

local function value_if_set(value, unset)
  if value ~= unset then return value end
end

-- Returns a job's requested size. As in Torque, an omitted value passes every bound.
local function get_size(job)
  local size = { minutes = value_if_set(job.time_limit, slurm.NO_VAL), nodes = value_if_set(job.min_nodes, slurm.NO_VAL) }
  local nodes, tasks = size.nodes or 1, value_if_set(job.num_tasks, slurm.NO_VAL)
  local per_node, per_task = value_if_set(job.ntasks_per_node, slurm.NO_VAL16), value_if_set(job.cpus_per_task, slurm.NO_VAL16)
  local cores = math.max(value_if_set(job.min_cpus, slurm.NO_VAL) or 1, (tasks or nodes * (per_node or 1)) * (per_task or 1),
    nodes * (value_if_set(job.pn_min_cpus, slurm.NO_VAL16) or 1))
  if size.nodes or tasks or per_node or per_task or cores > 1 then size.cores = cores end
  size.memory, size.memory_per_core = job.min_mem_per_node and job.min_mem_per_node * nodes, job.min_mem_per_cpu
  -- Slurm reads these values as "all that is available".
  if size.minutes == 0 or size.minutes == slurm.INFINITE then size.minutes = math.huge end
  if size.memory == 0 then size.memory = math.huge end
  if size.memory_per_core == 0 then size.memory_per_core = math.huge end
  return size
end

-- Returns the first bound that size violates, or nil. A value that equals the one in before is not checked.
local function find_violated_bound(queue, size, before)
  for _, measure in ipairs(MEASURES) do
    local key, what, unit = measure[1], measure[2], measure[3]
    local least, most = queue.min and queue.min[key], queue.max and queue.max[key]
    local asked = size[key] or key == "cores" and 0 -- Torque counts no cores as 0
    if before and before[key] == size[key] then asked = nil end
    if asked and least and asked < least then return string.format("needs %s at least %.0f%s", what, least, unit) end
    if asked and most and asked > most then return string.format("allows %s at most %.0f%s", what, most, unit) end
  end
end

-- Returns why a queue rejects a job, or nil. The partition state is read live, so scontrol affects routing.
local function find_rejection(name, ask, routed)
  local queue, partition = queues[name], ask.partitions[name]
  if queue.closed or partition and partition.state_up % 2 == 0 then return "takes no jobs now" end
  if not (queue.to or partition) or not may_use(queue, ask.uid) then return "is not open to you", slurm.ESLURM_ACCESS_DENIED end
  if queue.route_only and not routed then return "takes jobs from routes only", slurm.ESLURM_ACCESS_DENIED end
  return find_violated_bound(queue, routed and ask.routed_size or ask.size)
end

-- Returns the partition that a job submitted to name reaches; or nil, a message and an optional error code.
-- As in Torque, the first destination that accepts the job wins, even a routing queue that then rejects it.
local function find_destination(name, ask)
  if not queues[name] then return name end
  local why, code = find_rejection(name, ask, false)
  if why then return nil, name .. " " .. why, code end
  local passed = {}
  while queues[name].to do
    local reasons, chosen = {}, nil
    passed[name] = true
    for _, candidate in ipairs(queues[name].to) do
      why = passed[candidate] and "leads in a circle" or find_rejection(candidate, ask, true)
      if not why then
        chosen = candidate
        break
      end
      reasons[#reasons + 1] = candidate .. " " .. why
    end
    if not chosen then return nil, "no destination of " .. name .. " takes this job: " .. table.concat(reasons, "; ") end
    name = chosen
  end
  return name
end

local function split_list(list)
  local names = {}
  for name in (list or ""):gmatch("[^,]+") do names[#names + 1] = name end
  return names
end

-- Sets the job's partitions, and returns the first one's rules; or nil, a message and an optional error code.
local function assign_partitions(job, uid, size, partitions)
  local ask = { uid = uid, size = size, partitions = partitions }
  if site.shape and not size.cores then
    ask.routed_size = setmetatable({ nodes = site.shape.nodes, cores = site.shape.nodes * site.shape.cores }, { __index = size })
  end
  local names = split_list(job.partition)
  names[1] = names[1] or site.default_queue
  if not names[1] then return nil, "there is no default partition: name one with --partition" end
  for i, name in ipairs(names) do
    local found, why, code = find_destination(name, ask)
    if not found then return nil, why, code end
    names[i] = found
  end
  job.partition = table.concat(names, ",")
  return queues[names[1]] or {}
end

local function check_submission(job, partitions)
  if job.user_id ~= 0 and not may_use(site, job.user_id) then return "this cluster is not open to you", slurm.ESLURM_ACCESS_DENIED end
  local size = get_size(job)
  local queue, why, code = assign_partitions(job, job.user_id, size, partitions)
  if not queue then return why, code end
  if queue.qos and not job.qos then job.qos = queue.qos end
  if queue.shape and not size.cores and not job.req_nodes then
    local nodes, cores = queue.shape.nodes, queue.shape.cores
    job.min_nodes, job.max_nodes, job.ntasks_per_node, job.min_cpus = nodes, nodes, cores, nodes * cores
  end
end

-- Returns the size of a pending job after a modification.
local function get_modified_size(change, job)
  local after = {}
  for _, field in ipairs({ "time_limit", "min_nodes", "min_cpus", "num_tasks" }) do after[field] = value_if_set(change[field], slurm.NO_VAL) end
  for _, field in ipairs({ "ntasks_per_node", "cpus_per_task", "pn_min_cpus" }) do after[field] = value_if_set(change[field], slurm.NO_VAL16) end
  for _, field in ipairs({ "time_limit", "min_nodes", "min_cpus" }) do after[field] = after[field] or job[field] end
  if after.cpus_per_task then after.num_tasks = after.num_tasks or job.min_cpus end -- the upper bound
  local memory = (change.min_mem_per_node or change.min_mem_per_cpu) and change or job
  after.min_mem_per_node, after.min_mem_per_cpu = memory.min_mem_per_node, memory.min_mem_per_cpu
  return get_size(after)
end

local function is_manager(uid)
  return uid == 0 or site.managers and is_allowed(site.managers, get_user(uid).name)
end

-- A modification is checked like a submission, unless a manager makes it.
local function check_modification(change, job, partitions, uid)
  local size, names = get_modified_size(change, job), split_list(job.partition)
  if not change.partition or change.partition == job.partition then
    for _, name in ipairs(names) do
      local why = queues[name] and find_violated_bound(queues[name], size, get_modified_size({}, job))
      if why and not is_manager(uid) then return name .. " " .. why end
    end
    return
  end
  local source, target = queues[names[1]] or {}, queues[change.partition] or {}
  if target.to or not is_manager(uid) then
    local why, code
    target, why, code = assign_partitions(change, job.user_id, size, partitions)
    if not target then return why, code end
  end
  if not change.qos and (target.qos or source.qos) then change.qos = target.qos or change.default_qos or site.default_qos end
end

-- Slurm's reservations cannot test partitions or QOS. So those in the table admit every user, and this
-- script assigns each of them to the jobs that its access rule admits, and to no other.
local function meets_condition(condition, job, partition, qos)
  local of, value = condition[1], condition[2]
  if of == "user" then return get_user(job.user_id).name == value end
  if of == "group" then return get_user(job.user_id).groups[1] == value end
  if of == "account" then return (job.account or job.default_account or ""):lower() == value end
  if of == "qos" then return value ~= "" and ("," .. value .. ","):find("," .. qos:lower() .. ",", 1, true) end
  if of == "partition" then return partition.name == value end
  local minutes = value_if_set(job.time_limit, slurm.NO_VAL) or value_if_set(partition.default_time, slurm.NO_VAL) or partition.max_time
  return minutes > 0 and minutes <= tonumber(value)
end

-- A job that lists several QOS may start under any of them, so each must be admitted.
local function admits_job(reservation, job, partition)
  local qos_names = split_list(job.qos or job.default_qos)
  qos_names[1] = qos_names[1] or ""
  for _, qos in ipairs(qos_names) do
    local function count_met(conditions)
      local count = 0
      for _, condition in ipairs(conditions) do
        if meets_condition(condition, job, partition, qos) then count = count + 1 end
      end
      return count
    end
    if count_met(reservation.deny) > 0 or count_met(reservation.require) < #reservation.require or
      #reservation.allow > 0 and count_met(reservation.allow) == 0 then return false end
  end
  return true
end

local function is_generated(names)
  return #reservations > 0 and ("," .. (names or "")):find(",%s*qp%.") ~= nil
end

local function assign_reservations(job, partitions)
  if job.user_id == 0 then return end
  if is_generated(job.reservation) then
    return "leave out --reservation: a job is given the site's reservations that it may use", slurm.ESLURM_ACCESS_DENIED
  end
  if job.reservation and job.reservation ~= "" then return end
  local names = {}
  for _, reservation in ipairs(reservations) do
    local useful, admitted = false, true
    for _, name in ipairs(split_list(job.partition)) do
      useful = useful or reservation.partitions[name]
      admitted = admitted and partitions[name] and admits_job(reservation, job, partitions[name])
    end
    for _, name in ipairs(useful and admitted and reservation.names or {}) do
      if slurm.reservations[name] then names[#names + 1] = name end
    end
  end
  -- Slurm places a job by the first of its reservations, and moves on when that one is gone.
  table.sort(names, function(a, b)
    local gap = slurm.reservations[a].start_time - slurm.reservations[b].start_time
    return gap < 0 or gap == 0 and a < b
  end)
  if #names > 0 then job.reservation = table.concat(names, ",") end
end

-- Only a manager may assign a reservation later, or change an attribute that access depended on.
local function check_reservation_change(change, job, _, uid)
  local grounds = change.partition or change.qos or change.account
  if not (is_generated(change.reservation) or grounds and change.reservation ~= "" and is_generated(job.resv_name)) then return end
  if is_manager(uid) then return end
  return "a reservation goes with what a job was submitted as: add Reservation= to give it up", slurm.ESLURM_ACCESS_DENIED
end

-- An error in this script rejects the job, which Slurm might otherwise accept unchecked.
local function chain_checks(first, second)
  return function(...)
    local ran, why, code = pcall(first, ...)
    if not why then ran, why, code = pcall(second, ...) end
    if not why then return slurm.SUCCESS end
    if not ran then slurm.log_error("%s", why) end
    slurm.log_user("%s", why)
    return code or slurm.ESLURM_ACCOUNTING_POLICY
  end
end

slurm_job_submit = chain_checks(check_submission, assign_reservations)
slurm_job_modify = chain_checks(check_reservation_change, check_modification)

return slurm.SUCCESS
