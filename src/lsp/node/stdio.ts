import { createConnection } from "vscode-languageserver/node";
import { serve } from "../server.ts";
import { ThreadedChecker } from "./checker.ts";
import { folderFor } from "./folder.ts";
import { outdatedFiles } from "./outdated-files.ts";

export function serveOnStdio(): void {
  const connection = createConnection(process.stdin, process.stdout);
  serve(
    connection,
    new ThreadedChecker((error) => connection.console.error(`The checker failed: ${error}`)),
    folderFor,
    outdatedFiles,
  );
}
