import type { Log } from "../engine/context/ports.ts";
import { issueSetupToken } from "../features/accounts/registration/first-admin.ts";
import type { EditorHandler } from "../http/editor-gate.ts";
import { isLoopback } from "../http/request/origin.ts";
import { type Server, startServer } from "../http/server.ts";
import { EDITOR_PATH } from "../protocol/editor.ts";
import type { Site } from "../service/site.ts";
import { CommandFailure } from "./failure.ts";
import { demoInstances, type Instance, storedInstances } from "./instance.ts";
import { Reloader } from "./reloader.ts";
import type { RunOptions } from "./run-options.ts";
import type { CompiledSpecification } from "./specification.ts";

/** An application that is being served, with its timers and calls. */
export interface RunningApplication {
  /** Where it listens. */
  readonly url: string;
  /** Where people reach it. */
  readonly publicUrl: string;
  /** Creates the first Admin, while there is no account. */
  readonly setupLink: string | undefined;
  /** Where an Admin edits the specification, if anywhere. */
  readonly editorLink: string | undefined;
  close(): Promise<void>;
}

export interface Editor {
  readonly answer: EditorHandler;
  close(): Promise<void>;
}

/** If this throws, it has left nothing open. `openEditor` is called by the first request for the editor. */
export async function startApplication(
  { model, path }: CompiledSpecification,
  options: RunOptions,
  log: Log,
  openEditor?: (reloader: Reloader) => Promise<Editor>,
): Promise<RunningApplication> {
  if (options.demo && !isLoopback(options.host)) {
    throw new CommandFailure("A demo lets anyone sign in, so it serves on loopback only. Leave out --host.", 2);
  }
  const instances = options.demo ? demoInstances(path, options, log) : storedInstances(path, options, log);
  let instance: Instance | undefined;
  let server: Server | undefined;
  let reloader: Reloader | undefined;
  let editor: Promise<Editor> | undefined;
  // Behind a proxy, everyone's requests come from loopback.
  const hasEditor = !!(openEditor && options.watch && !options.url && !options.trustProxy);

  const edit: EditorHandler = async (request, reply) => {
    editor ??= reloader && openEditor?.(reloader);
    return (await editor)?.answer(request, reply) ?? false;
  };

  async function close(): Promise<void> {
    if (reloader) instance = await reloader.stop();
    await (await editor)?.close();
    await server?.close();
    await instance?.stop();
    await instances.close();
  }

  try {
    instance = await instances.start(model);
    server = await listen(
      { ...instance.site, diagnostics: options.watch ? [] : undefined },
      options,
      hasEditor ? edit : undefined,
    );
    const publicUrl = options.url?.origin ?? server.url;
    instance.sendCalls(publicUrl);
    const token = await issueSetupToken(instance.site.app);
    if (options.watch) reloader = new Reloader({ path, publicUrl, server, instances, instance, log, hasEditor });
    if (options.url && !options.trustProxy && !options.demo) {
      log.warn({}, "Without --trust-proxy, everyone behind a proxy counts as one client");
    }
    const editorLink = hasEditor ? publicUrl + EDITOR_PATH : undefined;
    return { url: server.url, publicUrl, setupLink: token && `${publicUrl}/setup#${token}`, editorLink, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Starts the server, and words the failures that whoever runs it can mend. */
async function listen(
  site: Site,
  { host, port, url, trustProxy }: RunOptions,
  editor?: EditorHandler,
): Promise<Server> {
  try {
    const metricsToken = process.env.METRICS_TOKEN?.trim();
    return await startServer(site, { host, port, publicUrl: url, trustProxy, metricsToken, editor });
  } catch (error) {
    if (error instanceof TypeError && /^invalid (IP address|range on address)/.test(error.message)) {
      throw new CommandFailure(`--trust-proxy has an ${error.message}.`, 2);
    }
    if (!(error instanceof Error && "syscall" in error && "code" in error)) throw error;
    if (error.code === "EADDRINUSE") throw new CommandFailure(`Port ${port} is in use. Choose another with --port.`);
    if (error.code === "EACCES") throw new CommandFailure(`Port ${port} needs privileges. Choose another with --port.`);
    throw new CommandFailure(`Cannot listen on ${host} (${error.code}). --host takes an address of this machine.`);
  }
}
