// Starts "qpolicy lsp" for the languages that package.json declares.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { contributes } = require("./package.json");

let client;

exports.activate = () => {
  client = new LanguageClient(
    "qpolicy",
    { command: workspace.getConfiguration("qpolicy").get("path"), args: ["lsp"] },
    {
      documentSelector: contributes.languages.map(({ id }) => ({ language: id })),
      synchronize: { fileEvents: workspace.createFileSystemWatcher("**/{*.qp,*.cue,*.cfg,*.conf,*.dump,*.sbatch,*.qmgr,*.pbs,*nodes*}") },
    },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
