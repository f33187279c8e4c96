import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { cleanUpLater, freshDirectory } from "../../support/databases.ts";

/** A directory that runs out of room. Neither kind needs root. */
export interface SmallDisk {
  readonly directory: string;
  /** The words that start a program on it. */
  readonly launcher: readonly string[];
  /** Leaves the process little room. */
  squeeze(pid: number): Promise<void>;
  relieve(pid: number): Promise<void>;
  /** A directory that this process can read, with the same files. */
  readable(): Promise<string>;
}

const MEGABYTE = 1024 * 1024;
const NAMESPACE = ["--map-root-user", "--mount"];

const works = (program: string, ...args: string[]): boolean => spawnSync(program, args).status === 0;

/** Many containers forbid it. */
export const canMount = works("unshare", ...NAMESPACE, "mount", "-t", "tmpfs", "none", import.meta.dirname);

export const canLimitFiles = works("prlimit", "--version");

/** A file system of 12 MB, in a mount namespace that lasts as long as the test. */
export async function smallFileSystem(): Promise<SmallDisk> {
  const directory = await freshDirectory();
  const script = 'mount -t tmpfs -o size=12m none "$0" && echo mounted && exec cat';
  const keeper = spawn("unshare", [...NAMESPACE, "sh", "-c", script, directory]);
  cleanUpLater(async () => keeper.kill());
  await once(keeper.stdout, "data");
  const fromOutside = `/proc/${keeper.pid}/root${directory}`;
  return {
    directory,
    launcher: ["nsenter", `--target=${keeper.pid}`, "--user", "--mount", "--preserve-credentials"],
    squeeze: () => writeFile(join(fromOutside, "ballast"), Buffer.alloc(9 * MEGABYTE)),
    relieve: () => rm(join(fromOutside, "ballast")),
    async readable() {
      // SQLite resolves the link in /proc, and would look in the wrong namespace.
      const copy = await freshDirectory();
      await cp(fromOutside, copy, { recursive: true });
      return copy;
    },
  };
}

export async function fileSizeLimit(): Promise<SmallDisk> {
  const directory = await freshDirectory();
  const limit = async (pid: number, bytes: number | "unlimited"): Promise<void> =>
    void execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]);
  return {
    directory,
    launcher: [],
    squeeze: (pid) => limit(pid, 2 * MEGABYTE),
    relieve: (pid) => limit(pid, "unlimited"),
    readable: async () => directory,
  };
}
