import { leb128 } from "./binary.ts";

// Emscripten can build C++ so that each call that might throw goes out to JavaScript, into a `try` there, and back in.
// For Z3 those crossings take over a third of its time. So its `invoke_…` imports are made here in WebAssembly instead.

/** The imports by which C++ throws. Any other error, such as an abort, is not for it to catch. */
const THROWERS = ["__cxa_throw", "__cxa_rethrow", "__resumeException"];

type Functions = Record<string, unknown>;

/** Instantiates a module that Emscripten has built with exceptions in JavaScript. `env` is what its loader offers it. */
export function withGuardedCalls(module: WebAssembly.Module, env: Functions): WebAssembly.Instance {
  const names = Object.keys(env).filter((name) => name.startsWith("invoke_"));
  let isThrowing = false;
  const throwers = THROWERS.map((name) => [
    name,
    (...args: number[]): void => {
      try {
        call(env[name], ...args);
      } finally {
        isThrowing = true;
      }
    },
  ]);

  // The guards need the module's table, and the module needs them. So it gets relays, which are wired up afterwards.
  const table = new WebAssembly.Table({ element: "anyfunc", initial: names.length });
  const relays = instanceOf(relaysFor(names), { table }).exports;
  const imports = { ...env, ...Object.fromEntries(throwers), ...relays };
  const instance = new WebAssembly.Instance(module, { env: imports, wasi_snapshot_preview1: imports });
  const { exports } = instance;
  const guards = instanceOf(guardsFor(names), {
    table: exports.__indirect_function_table,
    stack: exports.emscripten_stack_get_current,
    recover(stack: number): boolean {
      if (!isThrowing) return false;
      isThrowing = false;
      call(exports._emscripten_stack_restore, stack);
      call(exports.setThrew, 1, 0);
      return true;
    },
  }).exports;
  for (const [at, name] of names.entries()) table.set(at, guards[name]);
  return instance;
}

const call = (target: unknown, ...args: number[]): unknown => (target as (...args: number[]) => unknown)(...args);

type Bytes = readonly number[];

const OP = {
  if: 0x04,
  try: 0x06,
  rethrow: 0x09,
  end: 0x0b,
  call: 0x10,
  callIndirect: 0x11,
  catchAll: 0x19,
  localGet: 0x20,
  localSet: 0x21,
  i32Const: 0x41,
  i32IsZero: 0x45,
};
const SECTION = { types: 1, imports: 2, functions: 3, exports: 7, code: 10 };
const [FUNCTION_TYPE, NO_RESULT, I32, FUNCTION] = [0x60, 0x40, 0x7f, 0];
/** A table of functions, of any size. */
const ANY_TABLE = [1, 0x70, 0, 0];

/** By Emscripten's letters. A signature has one for its result, or `v` for none, and one for each argument. */
const KINDS: Readonly<Record<string, { readonly type: number; readonly zero: Bytes }>> = {
  i: { type: I32, zero: [OP.i32Const, 0] },
  j: { type: 0x7e, zero: [0x42, 0] },
  f: { type: 0x7d, zero: [0x43, 0, 0, 0, 0] },
  d: { type: 0x7c, zero: [0x44, 0, 0, 0, 0, 0, 0, 0, 0] },
};

/** `invoke_vi` calls a function of the signature `vi`, and takes its place in the table as a further, first argument. */
const calledBy = (name: string): string => name.slice("invoke_".length);
const signatureOf = (name: string): string => calledBy(name).replace(/^./, "$&i");

/** Each passes its arguments on to the function at its own position in the table. */
function relaysFor(names: readonly string[]): Bytes {
  const bodies = names.map((name, at) => {
    const position = [OP.i32Const, (at & 127) | 128, at >> 7];
    return [0, ...locals(0, calledBy(name).length), ...position, OP.callIndirect, ...leb128(at), 0];
  });
  return moduleOf(names, [], {}, bodies);
}

/** Each calls a function of the table. If that throws for C++, it gives zero. */
function guardsFor(names: readonly string[]): Bytes {
  const [STACK, RECOVER] = [0, 1];
  const bodies = names.map((name, at) => {
    const [stack, result] = [calledBy(name).length, KINDS[calledBy(name).charAt(0)]];
    return [
      ...list([[1, I32]]),
      ...[OP.call, STACK, OP.localSet, stack],
      ...[OP.try, result?.type ?? NO_RESULT],
      ...[...locals(1, stack), OP.localGet, 0, OP.callIndirect, ...leb128(names.length + at), 0],
      ...[OP.catchAll, OP.localGet, stack, OP.call, RECOVER],
      ...[OP.i32IsZero, OP.if, NO_RESULT, OP.rethrow, 1, OP.end],
      ...[...(result?.zero ?? []), OP.end],
    ];
  });
  return moduleOf(names, names.map(calledBy), { stack: "i", recover: "ii" }, bodies);
}

/** It imports a table and some functions, and exports the `names`. Their types come first, and then the `others`. */
function moduleOf(
  names: readonly string[],
  others: readonly string[],
  imported: Readonly<Record<string, string>>,
  bodies: readonly Bytes[],
): Bytes {
  const signatures = [...names.map(signatureOf), ...others, ...Object.values(imported)];
  const functions = Object.entries(imported).map(([name, signature]) =>
    importOf(name, [FUNCTION, ...leb128(signatures.lastIndexOf(signature))]),
  );
  const exported = names.map((name, at) => [...text(name), FUNCTION, ...leb128(functions.length + at)]);
  return [
    ...Buffer.from("\0asm\x01\0\0\0"),
    ...section(SECTION.types, signatures.map(typeOf)),
    ...section(SECTION.imports, [importOf("table", ANY_TABLE), ...functions]),
    ...section(SECTION.functions, [...names.keys()].map(leb128)),
    ...section(SECTION.exports, exported),
    ...section(
      SECTION.code,
      bodies.map((body) => counted([...body, OP.end])),
    ),
  ];
}

const instanceOf = (bytes: Bytes, env: Functions): WebAssembly.Instance =>
  new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(bytes)), { env });

function typeOf(signature: string): Bytes {
  const typesOf = (letters: string): Bytes => counted([...letters].flatMap((letter) => KINDS[letter]?.type ?? []));
  return [FUNCTION_TYPE, ...typesOf(signature.slice(1)), ...typesOf(signature.charAt(0))];
}

const locals = (from: number, to: number): Bytes =>
  Array.from({ length: to - from }, (_, at) => [OP.localGet, from + at]).flat();

const counted = (bytes: Bytes): Bytes => [...leb128(bytes.length), ...bytes];
const text = (name: string): Bytes => counted([...Buffer.from(name)]);
const list = (items: readonly Bytes[]): Bytes => [...leb128(items.length), ...items.flat()];
const section = (id: number, items: readonly Bytes[]): Bytes => [id, ...counted(list(items))];
const importOf = (name: string, kind: Bytes): Bytes => [...text("env"), ...text(name), ...kind];
