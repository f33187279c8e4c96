import { execFile, execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chown, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { findPostgres } from "./programs.mjs";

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

/** A PostgreSQL server for tests and benchmarks, on a free loopback port and with the C locale. */
export class Cluster {
  #programs = programDirectory();
  #account = unprivilegedAccount();
  #password = randomBytes(12).toString("hex");
  #directory;
  #settings;
  #port = 0;
  #server;

  constructor(directory, settings) {
    this.#directory = directory;
    this.#settings = { ...SETTINGS, ...settings };
  }

  /** `files` are put into the data directory, by name. That is made within `parent`. */
  static async create({ settings, files = {}, parent = tmpdir() } = {}) {
    const cluster = new Cluster(await mkdtemp(join(parent, "ninefold-postgres-")), settings);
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

  url(database = "postgres") {
    return `postgres://ninefold:${this.#password}@127.0.0.1:${this.#port}/${database}`;
  }

  /** Resolves once it accepts connections. */
  start() {
    const settings = Object.entries(this.#settings).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
    const server = spawn(join(this.#programs, "postgres"), ["-D", "data", "-p", String(this.#port), ...settings], {
      ...this.#spawnOptions(),
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.#server = server;
    const quit = () => server.kill("SIGQUIT");
    process.once("exit", quit);
    server.once("exit", () => process.off("exit", quit));
    return readiness(server, "ready to accept connections");
  }

  /** After a `crash`, the next start has to recover from the write-ahead log. */
  async stop(how = "cleanly") {
    const server = this.#server;
    if (server === undefined || server.exitCode !== null || server.signalCode !== null) return;
    server.kill(how === "crash" ? "SIGQUIT" : "SIGINT");
    await once(server, "exit");
  }

  async remove() {
    await this.stop("crash");
    await rm(this.#directory, { recursive: true, force: true });
  }

  async #initialise(files) {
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

  async #write(name, contents) {
    await writeFile(join(this.#directory, name), contents, { mode: 0o600 });
    await this.#handOver(join(this.#directory, name));
  }

  async #handOver(path) {
    if (this.#account !== undefined) await chown(path, this.#account.uid, this.#account.gid);
  }

  #spawnOptions() {
    return { ...this.#account, cwd: this.#directory, env: { PATH: process.env.PATH, LC_ALL: "C" } };
  }
}

function programDirectory() {
  const directory = findPostgres();
  if (directory === undefined)
    throw new Error("The tests need PostgreSQL 15 or later: sudo apt-get install postgresql");
  return directory;
}

/** PostgreSQL and PgBouncer refuse to run as root. */
export function unprivilegedAccount() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Resolves when the server has logged the words. */
export function readiness(server, words) {
  return new Promise((resolve, reject) => {
    let log = "";
    server.stderr?.on("data", function watch(chunk) {
      log += chunk;
      if (!log.includes(words)) return;
      server.stderr?.off("data", watch).resume();
      resolve();
    });
    server.once("error", reject);
    server.once("close", () => reject(new Error(`${server.spawnfile} did not start:\n${log}`)));
  });
}
