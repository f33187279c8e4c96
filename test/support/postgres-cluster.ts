import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chown, mkdtemp, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { findPostgres } from "../../scripts/programs.mjs";

const SETTINGS = {
  listen_addresses: "127.0.0.1",
  unix_socket_directories: "",
  max_connections: "300",
  max_locks_per_transaction: "256",
  // What a process has written outlives it without a sync, so even a killed server loses nothing.
  fsync: "off",
  full_page_writes: "off",
  shared_buffers: "64MB",
  // Not UTC and not ISO, so that a test fails if Ninefold relies on the server's own settings.
  timezone: "Pacific/Chatham",
  datestyle: "German",
};

export interface ClusterOptions {
  readonly settings?: Readonly<Record<string, string>>;
  /** Put into the data directory, by name. */
  readonly files?: Readonly<Record<string, string>>;
}

/** A PostgreSQL server of the tests' own, on a free loopback port and with the C locale. */
export class Cluster {
  readonly #programs = programDirectory();
  readonly #account = unprivilegedAccount();
  readonly #password = randomBytes(12).toString("hex");
  readonly #directory: string;
  readonly #settings: Readonly<Record<string, string>>;
  #port = 0;
  #server: ChildProcess | undefined;

  private constructor(directory: string, settings: ClusterOptions["settings"]) {
    this.#directory = directory;
    this.#settings = { ...SETTINGS, ...settings };
  }

  static async create({ settings, files = {} }: ClusterOptions = {}): Promise<Cluster> {
    const cluster = new Cluster(await mkdtemp(join(tmpdir(), "ninefold-postgres-")), settings);
    try {
      await cluster.#initialise(files);
      cluster.#port = await freePort();
      await cluster.start();
      return cluster;
    } catch (error) {
      await cluster.remove();
      throw error;
    }
  }

  url(database = "postgres"): string {
    return `postgres://ninefold:${this.#password}@127.0.0.1:${this.#port}/${database}`;
  }

  /** Resolves once it accepts connections. */
  start(): Promise<void> {
    const settings = Object.entries(this.#settings).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
    const server = spawn(join(this.#programs, "postgres"), ["-D", "data", "-p", String(this.#port), ...settings], {
      ...this.#spawnOptions(),
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.#server = server;
    const quit = () => server.kill("SIGQUIT");
    process.once("exit", quit);
    server.once("exit", () => process.off("exit", quit));
    return readiness(server);
  }

  /** After a `crash`, the next start has to recover from the write-ahead log. */
  async stop(how: "cleanly" | "crash" = "cleanly"): Promise<void> {
    const server = this.#server;
    if (server === undefined || server.exitCode !== null || server.signalCode !== null) return;
    server.kill(how === "crash" ? "SIGQUIT" : "SIGINT");
    await once(server, "exit");
  }

  async remove(): Promise<void> {
    await this.stop("crash");
    await rm(this.#directory, { recursive: true, force: true });
  }

  async #initialise(files: Readonly<Record<string, string>>): Promise<void> {
    await this.#handOver(this.#directory);
    await this.#write("password", this.#password);
    await promisify(execFile)(
      join(this.#programs, "initdb"),
      [
        "-D",
        "data",
        "-U",
        "ninefold",
        "--pwfile=password",
        "--auth=scram-sha-256",
        "-E",
        "UTF8",
        "--locale=C",
        "--no-sync",
      ],
      this.#spawnOptions(),
    );
    for (const [name, contents] of Object.entries(files)) await this.#write(join("data", name), contents);
  }

  async #write(name: string, contents: string): Promise<void> {
    await writeFile(join(this.#directory, name), contents, { mode: 0o600 });
    await this.#handOver(join(this.#directory, name));
  }

  async #handOver(path: string): Promise<void> {
    if (this.#account !== undefined) await chown(path, this.#account.uid, this.#account.gid);
  }

  #spawnOptions() {
    return { ...this.#account, cwd: this.#directory, env: { PATH: process.env.PATH, LC_ALL: "C" } };
  }
}

function programDirectory(): string {
  const directory = findPostgres();
  if (directory === undefined)
    throw new Error("The tests need PostgreSQL 15 or later: sudo apt-get install postgresql");
  return directory;
}

/** PostgreSQL refuses to run as root. */
function unprivilegedAccount(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

function readiness(server: ChildProcess): Promise<void> {
  return new Promise((resolve, reject) => {
    let log = "";
    server.stderr?.on("data", function watch(chunk) {
      log += chunk;
      if (!log.includes("ready to accept connections")) return;
      server.stderr?.off("data", watch).resume();
      resolve();
    });
    server.once("error", reject);
    server.once("close", () => reject(new Error(`PostgreSQL did not start:\n${log}`)));
  });
}

/** Runs one statement past Ninefold, on a connection of its own. */
export async function plainSql<Row = Record<string, unknown>>(url: string, text: string): Promise<Row[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}
