-- Attaches "qpolicy lsp" to policies and native files, in Neovim 0.7 and later.
local M = {}

-- setup takes any further settings of the client, such as cmd or on_attach.
function M.setup(settings)
  local config = vim.tbl_extend("force", { name = "qpolicy", cmd = { "qpolicy", "lsp" } }, settings or {})
  local client
  vim.api.nvim_create_autocmd("FileType", {
    group = vim.api.nvim_create_augroup("qpolicy", {}),
    pattern = { "qpolicy", "mauicfg", "qmgr", "pbsnodes", "slurmconf" },
    callback = function(event)
      if vim.lsp.start then
        vim.lsp.start(config, { bufnr = event.buf, reuse_client = function(other) return other.name == config.name end })
        return
      end
      if not (client and vim.lsp.get_client_by_id(client)) then
        client = vim.lsp.start_client(config)
      end
      if client then
        vim.lsp.buf_attach_client(event.buf, client)
        vim.bo[event.buf].omnifunc = "v:lua.vim.lsp.omnifunc"
        vim.bo[event.buf].tagfunc = "v:lua.vim.lsp.tagfunc"
      end
    end,
  })
end

return M
