// Writes the library's types into dist/types/. Its two public files state every type, so each is read on its own.
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import ts from "typescript";
import { root } from "./project.mjs";

export async function writeDeclarations() {
  const directory = join(root, "dist", "types");
  await mkdir(directory, { recursive: true });
  for (const name of ["index", "types"]) {
    const fileName = join(root, "src", "library", `${name}.ts`);
    const source = await readFile(fileName, "utf8");
    const { outputText, diagnostics = [] } = ts.transpileDeclaration(source, { fileName, reportDiagnostics: true });
    const problems = diagnostics.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"));
    if (problems.length > 0) throw new Error(`${fileName}: ${problems.join("\n")}`);
    // Older compilers refuse a path that ends in `.ts`.
    await writeFile(join(directory, `${name}.d.ts`), outputText.replaceAll('.ts";', '.js";'));
  }
}
