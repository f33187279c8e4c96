import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import openApiTypeScript, { astToString } from "openapi-typescript";
import ts from "typescript";
import { expect, test } from "vitest";
import { compiled } from "../support/application.ts";
import { engines, freshDirectory } from "../support/databases.ts";
import { serveApplication } from "../support/server.ts";
import { claimWorkflow } from "./claim-workflow.ts";
import { wholeDocument } from "./contract.ts";

const EXPENSES = readFileSync("examples/expenses.md", "utf8");
const PASSWORD = "correct horse";

async function generatedTypes(source: string): Promise<string> {
  const path = join(await freshDirectory(), "api.ts");
  await writeFile(path, astToString(await openApiTypeScript(wholeDocument(compiled(source)), { silent: true })));
  return path;
}

test("the generated types compile, fit the workflow and refuse its mistakes", { timeout: 180_000 }, async () => {
  const library = await generatedTypes(readFileSync("test/operations/library.md", "utf8"));
  const program = ts.createProgram(["test/operations/claim-workflow.ts", library], {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    types: [],
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    paths: { "expenses-api": [await generatedTypes(EXPENSES)] },
  });
  const host = ts.createCompilerHost({});
  expect(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), host)).toBe("");
});

test.each(engines)("the generated client takes a claim to its approval on %s", async (engine) => {
  const { server, signedIn } = await serveApplication(EXPENSES, engine);
  const ada = await signedIn("ada", ["Admin"]);
  const mia = await signedIn("mia", ["Manager"]);
  const eve = await signedIn("eve", ["Employee"], { manager: mia.id });
  for (const { id } of [mia, eve]) await ada.ok(`PUT /api/accounts/${id}/password`, { password: PASSWORD });

  expect(await claimWorkflow(server.url, PASSWORD)).toEqual({
    early: "NO_LINES",
    owner: "eve",
    receipt: "ticket.txt",
    approved: ["Approved", "59.90"],
    actions: ["create", "submit", "send_back", "submit", "approve"],
    totals: [{ key: "Travel", value: "59.90" }],
  });
});
