// Reading and rewriting the binary form of WebAssembly.

export class Cursor {
  readonly bytes: Buffer;
  at = 0;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  get atEnd(): boolean {
    return this.at >= this.bytes.length;
  }

  byte(): number {
    return this.bytes[this.at++] ?? 0;
  }

  /** In LEB128. */
  number(): number {
    for (let [value, scale] = [0, 1]; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  skipNumbers(count: number): void {
    for (let left = count; left > 0; left--) this.number();
  }

  take(length = this.bytes.length - this.at): Buffer {
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }
}

export const leb128 = (value: number): number[] =>
  value < 128 ? [value] : [(value & 127) | 128, ...leb128(value >>> 7)];

export const sized = (bytes: Buffer): Buffer => Buffer.concat([Buffer.from(leb128(bytes.length)), bytes]);

export function withSections(wasm: Buffer, rewrite: (id: number, section: Cursor) => Buffer): Buffer {
  const module = new Cursor(wasm);
  const parts = [module.take(8)];
  while (!module.atEnd) {
    const id = module.byte();
    parts.push(Buffer.of(id), sized(rewrite(id, new Cursor(module.take(module.number())))));
  }
  return Buffer.concat(parts);
}

const [MEMORY_SECTION, HAS_MAXIMUM, PAGE_BYTES] = [5, 1, 65_536];

/** For a module that makes its one memory itself, so that no limit can be handed to it. */
export const withMostMemory = (wasm: Buffer, bytes: number): Buffer =>
  withSections(wasm, (id, section) => {
    if (id !== MEMORY_SECTION) return section.take();
    // How many memories there are, and whether the first has a maximum.
    section.skipNumbers(2);
    return Buffer.from([1, HAS_MAXIMUM, ...leb128(section.number()), ...leb128(bytes / PAGE_BYTES)]);
  });
