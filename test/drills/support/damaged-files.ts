import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import yauzl from "yauzl";
import yazl from "yazl";
import { damaged } from "../../compiler/damage.ts";

const place = fc.noBias(fc.nat(1_000_000));

/** Some bytes are changed, and the end may be missing. */
export const withDamagedBytes = (file: Buffer): fc.Arbitrary<Buffer> =>
  fc
    .tuple(fc.array(fc.tuple(place, fc.nat(255)), { maxLength: 3 }), fc.option(place, { freq: 2 }))
    .map(([changes, end]) => {
      const bytes = Buffer.from(file);
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      return end === null ? bytes : bytes.subarray(0, end % bytes.length);
    });

const EXTREMES = ["0", "-1", "1e308", "1e-400", "NaN", "99999999999999999999", "4294967296", "1048577", "0.1"];

/** One of its numbers is replaced with an awkward one. */
function withExtreme(text: string): fc.Arbitrary<string> {
  const pieces = text.split(/(\d+)/);
  const numbers = Math.max(1, Math.floor(pieces.length / 2));
  return fc
    .tuple(place, fc.constantFrom(...EXTREMES))
    .map(([at, extreme]) => pieces.toSpliced(2 * (at % numbers) + 1, 1, extreme).join(""));
}

export const withDamagedText = (text: string): fc.Arbitrary<string> => fc.oneof(damaged(text), withExtreme(text));

/** A sound archive in which one part is damaged, since changed bytes alone would seldom get past the checksums. */
export async function withDamagedPart(workbook: Buffer): Promise<fc.Arbitrary<() => Promise<Buffer>>> {
  const archive = await yauzl.fromBufferPromise(workbook);
  const parts = new Map<string, string>();
  for await (const entry of archive.eachEntry()) {
    parts.set(entry.fileName, String(await buffer(await archive.openReadStreamPromise(entry))));
  }
  const changed = [...parts].map(([name, xml]) => ({
    weight: name.includes("worksheets") ? parts.size : 1,
    arbitrary: withDamagedText(xml).map((text) => () => zipped(new Map(parts).set(name, text))),
  }));
  return fc.oneof(...changed);
}

function zipped(parts: ReadonlyMap<string, string>): Promise<Buffer> {
  const zip = new yazl.ZipFile();
  for (const [name, text] of parts) zip.addBuffer(Buffer.from(text), name);
  zip.end();
  return buffer(zip.outputStream);
}
