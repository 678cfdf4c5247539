// Starts `rwc lsp` for .rules files.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = vscode.workspace.getConfiguration("rwc").get("path");
  client = new LanguageClient("rwc", "rwc", { command, args: ["lsp"] }, { documentSelector: [{ language: "rwc" }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
