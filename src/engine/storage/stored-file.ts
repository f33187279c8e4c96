import type { FileJson } from "../../protocol/wire.ts";
import type { Caller } from "../context/caller.ts";
import type { Connection, Lock, SqlValue } from "../context/ports.ts";

export interface StoredFile extends FileJson {
  /** `type` was read from the bytes. Otherwise it is only what the uploader said. */
  readonly recognised: boolean;
  /** `null` for a caller who was signed out. */
  readonly uploader: number | null;
  /** The value of the link that they held. */
  readonly link: string | null;
  /** A field has held it. From then on that field's permission decides, and the uploader has no special right. */
  readonly attached: boolean;
}

/** Held by whoever attaches, releases or sweeps the file. */
export const fileLock = (id: string): Lock => ({ key: `file:${id}`, exclusive: true });

const IDS_PER_STATEMENT = 500;

/** Runs a statement that ends in `IN` for any number of ids. */
export async function queryIn(
  connection: Connection,
  statement: string,
  ids: Iterable<string | number>,
): Promise<SqlValue[][]> {
  const all = [...new Set(ids)];
  const rows: SqlValue[][] = [];
  for (let start = 0; start < all.length; start += IDS_PER_STATEMENT) {
    const some = all.slice(start, start + IDS_PER_STATEMENT);
    const placeholders = some.map((_, index) => `$${index + 1}`).join(", ");
    rows.push(...(await connection.query(`${statement} (${placeholders})`, some)));
  }
  return rows;
}

export async function loadFiles(connection: Connection, ids: Iterable<string>): Promise<StoredFile[]> {
  const select = "SELECT id, name, size, type, recognised, uploader, attached, link FROM _files WHERE id IN";
  const rows = await queryIn(connection, select, ids);
  return rows.map(([id, name, size, type, recognised, uploader, attached, link]) => ({
    id: String(id),
    name: String(name),
    size: Number(size),
    type: String(type),
    recognised: Number(recognised) === 1,
    uploader: uploader === null ? null : Number(uploader),
    link: link === null ? null : String(link),
    attached: Number(attached) === 1,
  }));
}

export async function deleteFiles(connection: Connection, ids: readonly string[]): Promise<void> {
  await queryIn(connection, "DELETE FROM _file_chunks WHERE file_id IN", ids);
  await queryIn(connection, "DELETE FROM _files WHERE id IN", ids);
}

export const isOwnUpload = ({ user, link }: Caller, file: StoredFile): boolean =>
  file.uploader === null ? file.link === link?.value : file.uploader === user;
