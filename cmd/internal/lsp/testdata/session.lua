-- A user's session. An error leaves Neovim open, for the test's next command to end with a failure.
local function await(what, holds) assert(vim.wait(30000, holds, 10), "no " .. what) end
local function line(n) return vim.fn.getline(n) end
local function errors() return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }) end
local function marked(word)
  await("finding on " .. word, function()
    for _, d in ipairs(errors()) do
      if line(d.lnum + 1):sub(d.col + 1, d.end_col) == word then return true end
    end
  end)
end
local function edit(name)
  vim.cmd("edit " .. name)
  await("server for " .. name, function() return next(vim.lsp.buf_get_clients(0)) ~= nil end)
end
local function go(word) assert(vim.fn.search(word, "cw") > 0, word) end
local function colour(word)
  go(word)
  return vim.fn.synIDattr(vim.fn.synID(vim.fn.line("."), vim.fn.col("."), 1), "name")
end
local function ask(method)
  return select(2, next(vim.lsp.buf_request_sync(0, method, vim.lsp.util.make_position_params(0, "utf-16"), 30000))).result
end
vim.ui.select = function(items, _, choose) choose(items[1], 1) end

edit("queues.qp")
for word, group in pairs({ queue = "Declaration", batch = "Name", runs_on = "Key", max = "Heading", ["2d"] = "Number" }) do
  assert(colour(word) == "qpolicy" .. group, word .. " is " .. colour(word))
end

vim.fn.append(1, 'test "😀é"{submit="-q batch",expect{runs_on=smal}}')
marked("smal")
go([[smal\>]])
assert(ask("textDocument/completion").items[1].label == "small")
assert(vim.bo.omnifunc:find("lsp") and vim.bo.tagfunc:find("lsp"))
vim.lsp.buf.code_action()
await("quick fix", function() return line(2):find("=small}") and #errors() == 0 end)

local format = vim.lsp.buf.format or vim.lsp.buf.formatting
format({ async = true })
await("formatting", function() return vim.fn.search([[expect { runs_on = small }]], "nw") > 0 end)

go("walltime")
assert(ask("textDocument/hover").contents.value:find("elapsed time"))

go("small")
vim.lsp.buf.definition()
await("definition", function() return vim.fn.expand("%:t") == "nodes.qp" and vim.fn.expand("<cword>") == "small" end)
vim.lsp.buf.rename("compute")
await("rename", function() return line(1):find("compute") end)
edit("queues.qp")
assert(vim.fn.search("small", "nw") == 0)

for name, slip in pairs({
  ["maui.cfg"] = { "backfillpolicy NONE", "backfillpolicy" },
  ["s.qmgr"] = { "SET queue a enabled = true", "SET" },
  nodes = { "n2 np=many", "many" },
}) do
  edit("native/" .. name)
  vim.fn.append(1, slip[1])
  marked(slip[2])
end
vim.cmd("wall | qall")
