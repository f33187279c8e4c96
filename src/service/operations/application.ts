import { readersLanguage, readersModel } from "../../engine/context/application.ts";
import { noteLanguageAgain } from "../../features/accounts/languages.ts";
import { hasAccounts } from "../../features/accounts/registration/first-admin.ts";
import { assetsOf } from "../../features/look/assets.ts";
import { appViewFor } from "../../protocol/app-view.ts";
import { promiseRows } from "../../protocol/promises-view.ts";
import { flag } from "../../protocol/schema.ts";
import { SINGLE_SIGN_ON_PATH } from "../../protocol/sign-in.ts";
import type { PromisesView } from "../../protocol/specification.ts";
import { specificationView } from "../../protocol/specification-view.ts";
import { requireAdmin } from "../authorization.ts";
import { operation } from "../operation.ts";
import { mayDebug } from "./components.ts";
import { accountJson } from "./sign-in.ts";

export const readApp = operation({
  input: { isLocal: flag() },
  async run({ app, site, caller, signIn, origin }, { isLocal }) {
    const { mailer, singleSignOn, people, diagnostics, components } = site;
    if (signIn?.kind === "device") await noteLanguageAgain(app, signIn.account.id, signIn.language);
    return appViewFor(app.model, {
      roles: caller.roles,
      link: caller.link,
      language: readersLanguage(app),
      words: `/assets/${(await import("../../features/words/words-file.ts")).wordsAsset(readersLanguage(app)).path}`,
      account: signIn ? accountJson(signIn.account) : null,
      look: assetsOf(app.model.look).view,
      demoPeople: people,
      setupPending: signIn === undefined && !(await hasAccounts(app)),
      entrance: {
        mail: mailer !== undefined,
        signUp: mailer !== undefined && app.model.options.signUpRole !== undefined,
        singleSignOn: singleSignOn ? { label: singleSignOn.label ?? null, url: origin + SINGLE_SIGN_ON_PATH } : null,
      },
      diagnostics,
      components,
      mayDebug: mayDebug({ diagnostics, people }, caller),
      hasEditor: isLocal && site.hasEditor,
    });
  },
});

export const readSpecification = operation({
  authorize: requireAdmin,
  run: async ({ app }) => specificationView(readersModel(app)),
});

export const readPromises = operation({
  authorize: requireAdmin,
  async run({ app, site: { promiseCheck } }): Promise<PromisesView> {
    const verdicts = promiseCheck ? promiseCheck.verdicts() : [];
    const open = { result: verdicts ? "unchecked" : "checking", reasons: [] } as const;
    const promises = promiseRows(app.model).map((row) => ({
      ...row,
      ...(verdicts?.find(({ line }) => line === row.line) ?? open),
    }));
    return { promises };
  },
});
