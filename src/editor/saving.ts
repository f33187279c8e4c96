import { createHash } from "node:crypto";
import { pathToFileURL } from "node:url";
import { CommandFailure } from "../host/failure.ts";
import type { Reload, Reloader } from "../host/reloader.ts";
import { SpecificationFile } from "../host/saved-file.ts";
import { compileFile } from "../host/specification.ts";
import { unstartedFunctions } from "../host/specification-file.ts";
import { outdatedFiles } from "../lsp/node/outdated-files.ts";
import type { Model } from "../model/model.ts";
import type { PlanView, SaveOutcome } from "../protocol/editor.ts";
import { migrate } from "../schema/migration/migrate.ts";
import { describeFinding, type Plan } from "../schema/migration/plan.ts";

export interface Save {
  readonly text: string;
  /** The version of the file that the text was based on. */
  readonly base: string;
  /** From the plan that the author has agreed to. */
  readonly consent?: string;
}

/** Writes the text and serves it, unless it has errors, the file has changed, or data would be lost unasked. */
export async function save(reloader: Reloader, reload: Reload, { text, base, consent }: Save): Promise<SaveOutcome> {
  const { path, site } = reloader;
  if (text.trim() === "") throw new CommandFailure("A specification cannot be empty. Keep at least its title.");
  if (text.includes("\0") || !text.isWellFormed())
    throw new CommandFailure("The text holds a character that no text file can.");
  const file = await SpecificationFile.read(path);
  if (file.saved.version !== base) return { status: "conflict", file: file.saved };
  const compilation = compileFile(file.sourceFor(text), path);
  if (!compilation.ok || (await unstartedFunctions(compilation.model)).length > 0) return { status: "errors" };

  const consentTo = ({ losses }: Plan): string =>
    createHash("sha256")
      .update(JSON.stringify([text, losses]))
      .digest("hex");
  const allowLoss = (plan: Plan): boolean => consentTo(plan) === consent;
  const { database, clock, log, settings } = site.app;
  const parts = { model: compilation.model, database, clock, log, settings };
  // A demo starts afresh with each version.
  const trial = site.people ? undefined : await migrate(parts, { dryRun: true, mayGoBack: true, allowLoss });
  const plan = trial && viewOf(trial.plan, consentTo(trial.plan));
  if (plan && trial.status === "refused") return { status: "plan", plan };

  const written = text === file.saved.text ? file : await file.replaceWith(text);
  if (written === undefined) return { status: "conflict", file: (await SpecificationFile.read(path)).saved };
  await reload(allowLoss);
  return {
    status: "saved",
    file: written.saved,
    plan: reloader.site.diagnostics?.length ? undefined : plan,
    outdated: outdatedFiles(pathToFileURL(path).href, site.app.model, text),
    moved: movedSlugs(site.app.model, reloader.site.app.model),
  };
}

const movedSlugs = (before: Model, after: Model): [string, string][] =>
  [...after.entities.values()].flatMap(({ slug, was }) =>
    was.flatMap((name): [string, string][] => {
      const former = after.entities.has(name) ? undefined : before.entities.get(name);
      return former ? [[former.slug, slug]] : [];
    }),
  );

const viewOf = ({ steps, losses, obstacles, warnings }: Plan, consent: string): PlanView => ({
  steps,
  losses: losses.map(describeFinding),
  obstacles: obstacles.map(describeFinding),
  warnings: warnings.map(describeFinding),
  consent,
});
