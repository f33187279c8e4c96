import { existsSync, statfsSync } from "node:fs";

/** Linux has a file system in memory, where files are made quickly and a commit waits for no disk. A container's is often too small. */
export function roomInMemory(): string | undefined {
  if (!existsSync("/dev/shm")) return undefined;
  const { bavail, bsize } = statfsSync("/dev/shm");
  return bavail * bsize > 2 ** 31 ? "/dev/shm" : undefined;
}
