import { Cursor, leb128, sized, withSections } from "../wasm.ts";

// QuickJS can interrupt JavaScript, but not its own built-ins: a loop around `text.indexOf(…)` would run for minutes.
// So steps are counted one level down, in the WebAssembly of the interpreter itself. The count is the same on every
// machine, and the trap that ends it is not an exception that JavaScript in the sandbox could catch.

/** The names under which the metered module exports two mutable globals. */
export const STEPS_LEFT = "stepsLeft";
export const STACK_POINTER = "stackPointer";

const SECTION = { globals: 6, exports: 7, code: 10 };
const OP = {
  unreachable: 0x00,
  loop: 0x03,
  if: 0x04,
  end: 0x0b,
  brTable: 0x0e,
  globalGet: 0x23,
  globalSet: 0x24,
  i32Const: 0x41,
  f32Const: 0x43,
  f64Const: 0x44,
  i32LessThan: 0x48,
  i32Subtract: 0x6b,
  i32ShiftRight: 0x76,
  prefix: 0xfc,
};
const [MEMORY_COPY, MEMORY_FILL] = [10, 11];
const [I32, MUTABLE, NO_RESULT, GLOBAL] = [0x7f, 1, 0x40, 3];

/** Emscripten gives the module one global, its stack pointer. The other two are added here. */
const [STACK, STEPS, LENGTH] = [0, 1, 2];

const spend = (amount: number[]): number[] => [OP.globalGet, STEPS, ...amount, OP.i32Subtract, OP.globalSet, STEPS];
const TRAP_IF_SPENT = [OP.globalGet, STEPS, OP.i32Const, 0, OP.i32LessThan, OP.if, NO_RESULT, OP.unreachable, OP.end];

const EACH_ROUND = Buffer.from([...spend([OP.i32Const, 1]), ...TRAP_IF_SPENT]);

/** Copying or filling costs a step for 16 bytes. Its length is on top of the stack, and is put back there. */
const BEFORE_BULK = Buffer.from([
  ...[OP.globalSet, LENGTH],
  ...spend([OP.globalGet, LENGTH, OP.i32Const, 4, OP.i32ShiftRight]),
  ...TRAP_IF_SPENT,
  ...[OP.globalGet, LENGTH],
]);

/** The first opcode, the last, and how many variable-length numbers follow each. */
const IMMEDIATES: readonly (readonly [number, number, number])[] = [
  [0x00, 0x01, 0],
  [0x02, 0x04, 1],
  [0x05, 0x05, 0],
  [0x0b, 0x0b, 0],
  [0x0c, 0x0d, 1],
  [0x0f, 0x0f, 0],
  [0x10, 0x10, 1],
  [0x11, 0x11, 2],
  [0x1a, 0x1b, 0],
  [0x20, 0x24, 1],
  [0x28, 0x3e, 2],
  [0x3f, 0x42, 1],
  [0x45, 0xc4, 0],
];
const NUMBERS_AFTER = Array.from(
  { length: 256 },
  (_, op) => IMMEDIATES.find(([from, to]) => from <= op && op <= to)?.[2],
);

/** The module with a step counted in each round of each loop. It throws for an instruction that it does not know. */
export const metered = (wasm: Buffer): Buffer => withSections(wasm, meteredSection);

function meteredSection(id: number, section: Cursor): Buffer {
  const extended = (...entries: number[][]): Buffer =>
    Buffer.concat([
      Buffer.from(leb128(section.number() + entries.length)),
      section.take(),
      Buffer.from(entries.flat()),
    ]);
  // It starts full, for the code that runs as the module is instantiated.
  const counter = [I32, MUTABLE, OP.i32Const, ...leb128(2 ** 31 - 1), OP.end];
  const exported = (name: string, index: number): number[] => [...sized(Buffer.from(name)), GLOBAL, index];
  switch (id) {
    case SECTION.globals:
      if (section.bytes[0] !== 1) throw new Error("QuickJS has other state than its memory and its stack pointer");
      return extended(counter, counter);
    case SECTION.exports:
      return extended(exported(STEPS_LEFT, STEPS), exported(STACK_POINTER, STACK));
    case SECTION.code: {
      const bodies = Array.from({ length: section.number() }, () => new Cursor(section.take(section.number())));
      return Buffer.concat([Buffer.from(leb128(bodies.length)), ...bodies.map(meteredBody).map(sized)]);
    }
    default:
      return section.take();
  }
}

function meteredBody(body: Cursor): Buffer {
  const parts: Buffer[] = [];
  let copied = 0;
  const insert = (at: number, code: Buffer): void => {
    parts.push(body.bytes.subarray(copied, at), code);
    copied = at;
  };
  // Its locals: a count and a type for each group.
  body.skipNumbers(2 * body.number());
  while (!body.atEnd) {
    const start = body.at;
    const op = body.byte();
    const numbers = NUMBERS_AFTER[op];
    if (numbers !== undefined) body.skipNumbers(numbers);
    else if (op === OP.brTable) body.skipNumbers(body.number() + 1);
    else if (op === OP.f32Const || op === OP.f64Const) body.take(op === OP.f32Const ? 4 : 8);
    else if (op !== OP.prefix) throw new Error(`QuickJS has the unknown instruction ${op}`);
    else if (skipPrefixed(body) === "bulk") insert(start, BEFORE_BULK);
    if (op === OP.loop) insert(body.at, EACH_ROUND);
  }
  return Buffer.concat([...parts, body.bytes.subarray(copied)]);
}

function skipPrefixed(body: Cursor): "bulk" | "conversion" {
  const op = body.number();
  if (op < 8) return "conversion";
  if (op !== MEMORY_COPY && op !== MEMORY_FILL)
    throw new Error(`QuickJS has the unknown instruction ${OP.prefix} ${op}`);
  body.skipNumbers(op === MEMORY_COPY ? 2 : 1);
  return "bulk";
}
