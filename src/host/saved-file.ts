import { createHash, randomBytes } from "node:crypto";
import { access, constants, open, realpath, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { withLineFeeds } from "../model/source.ts";
import type { SavedFile } from "../protocol/editor.ts";
import { CommandFailure } from "./failure.ts";
import { decoded, encodingOf, readStart, reasonOf } from "./specification-file.ts";

const ENDING = /\r\n?|\n/g;

/** The specification's file, as it was when it was read. */
export class SpecificationFile {
  readonly saved: SavedFile;
  readonly #path: string;
  readonly #bytes: Buffer;
  readonly #source: string;

  private constructor(path: string, bytes: Buffer) {
    this.#path = path;
    this.#bytes = bytes;
    this.#source = decoded(bytes, path);
    this.saved = { text: withLineFeeds(this.#source), version: createHash("sha256").update(bytes).digest("hex") };
  }

  static async read(path: string): Promise<SpecificationFile> {
    return new SpecificationFile(path, await readStart(path));
  }

  /** Lines that are in the file already keep their endings, and new ones get its commonest. */
  sourceFor(text: string): string {
    const endings = this.#source.match(ENDING) ?? [];
    const count = (ending: string): number => endings.filter((one) => one === ending).length;
    const [usual = "\n"] = ["\n", "\r\n", "\r"].sort((one, other) => count(other) - count(one));
    const known = new Map<string, string[]>();
    for (const [at, line] of this.saved.text.split("\n").entries()) {
      const ofLine = known.get(line) ?? [];
      ofLine.push(endings[at] ?? usual);
      known.set(line, ofLine);
    }
    let previous = "";
    return text.replace(/([^\n]*)\n/gy, (_, line: string) => {
      const ending = known.get(line)?.shift() ?? usual;
      // A lone CR and the LF of an empty line after it would read as one ending.
      previous = previous === "\r" && line === "" && ending === "\n" ? "\r" : ending;
      return line + previous;
    });
  }

  /** Replaces it in one step, and gives what it then is. Gives nothing, and writes nothing, if it has changed meanwhile. */
  async replaceWith(text: string): Promise<SpecificationFile | undefined> {
    const next = new SpecificationFile(this.#path, this.#encoded(this.sourceFor(text)));
    try {
      return (await this.#write(next.#bytes)) ? next : undefined;
    } catch (error) {
      throw new CommandFailure(`Cannot write ${this.#path}: ${reasonOf(error)}.`);
    }
  }

  async #write(bytes: Buffer): Promise<boolean> {
    // A link stays a link.
    const target = await realpath(this.#path);
    // A rename would get round a file that is read-only.
    await access(target, constants.W_OK);
    const { mode, uid, gid } = await stat(target);
    const draft = join(dirname(target), `.${basename(target)}.${randomBytes(6).toString("hex")}.tmp`);
    const handle = await open(draft, "wx", 0o600);
    try {
      try {
        await handle.writeFile(bytes);
        // Only root may give a file away, and only then would it have a new owner to be rid of.
        await handle.chown(uid, gid).catch(() => undefined);
        await handle.chmod(mode & 0o7777);
        await handle.sync();
      } finally {
        await handle.close();
      }
      if (!this.#bytes.equals(await readStart(this.#path))) return false;
      await rename(draft, target);
      return true;
    } finally {
      await rm(draft, { force: true });
    }
  }

  #encoded(source: string): Buffer {
    const encoding = encodingOf(this.#bytes);
    const marked = `\uFEFF${source}`;
    if (encoding === "utf-8") return Buffer.from(this.#bytes.toString("utf8", 0, 3) === "\uFEFF" ? marked : source);
    const bytes = Buffer.from(marked, "utf16le");
    return encoding === "utf-16le" ? bytes : bytes.swap16();
  }
}
