import avifWasm from "@jsquash/avif/codec/dec/avif_dec.wasm";
import decodeAvif, { init as startAvif } from "@jsquash/avif/decode.js";
import { decode as decodeBmp } from "bmp-ts";
import { encode as encodePng } from "fast-png";
import { decompressFrame, parseGIF } from "gifuct-js";
import { imageSize } from "image-size";
import { PrintFailed, PrintTooLarge } from "../../../engine/context/printer.ts";
import { msg } from "../../../messages/message.ts";
import { withMostMemory } from "../../wasm.ts";
import { LIMITS } from "../jobs.ts";

/** With red, green, blue and alpha for each. */
interface Pixels {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8Array | Uint8ClampedArray;
}

const MOST_BYTES = LIMITS.memoryMb * 2 ** 20;
/** They are held several times over. */
const MOST_PIXELS = MOST_BYTES / 16;

/** For what an image field takes and the renderer does not. Of an animation, they give the first picture. */
const DECODERS: Readonly<Record<string, (bytes: Uint8Array) => Pixels | null | Promise<Pixels | null>>> = {
  gif(bytes) {
    const gif = parseGIF(new Uint8Array(bytes).buffer);
    const frame = gif.frames.find((one) => "image" in one);
    const { width = 0, height = 0 } = frame?.image.descriptor ?? {};
    if (frame === undefined || width > gif.lsd.width || height > gif.lsd.height) return null;
    return { width, height, data: decompressFrame(frame, gif.gct, true).patch };
  },
  bmp(bytes) {
    const { width, height, data } = decodeBmp(Buffer.from(bytes), { toRGBA: true });
    // A file without transparency gives zero for every alpha.
    if (data.every((value, at) => at % 4 < 3 || value === 0))
      for (let at = 3; at < data.length; at += 4) data[at] = 255;
    return { width, height, data };
  },
  async avif(bytes) {
    await startAvif({ wasmBinary: withMostMemory(Buffer.from(avifWasm), MOST_BYTES) });
    return decodeAvif(new Uint8Array(bytes).buffer);
  },
};

/** A picture as the renderer can read it. */
export async function drawable(bytes: Uint8Array): Promise<Uint8Array> {
  const { type = "", width = 0, height = 0 } = sizeOf(bytes) ?? {};
  const decode = DECODERS[type];
  if (decode === undefined) return bytes;
  if (width * height > MOST_PIXELS) throw new PrintTooLarge(msg("document.memory", { most: LIMITS.memoryMb }));
  const pixels = await Promise.resolve(bytes)
    .then(decode)
    .catch(() => null);
  if (pixels === null) throw new PrintFailed(msg("document.image"));
  return encodePng({ width: pixels.width, height: pixels.height, data: pixels.data }, { zlib: { level: 1 } });
}

/** Nothing if it is damaged, which the renderer will say, or is a drawing that states no size. */
export function sizeOf(bytes: Uint8Array): ReturnType<typeof imageSize> | undefined {
  try {
    const size = imageSize(bytes);
    return size.width > 0 && size.height > 0 ? size : undefined;
  } catch {
    return undefined;
  }
}
