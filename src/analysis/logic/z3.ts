/** Runs SMT-LIB commands, and gives what they print. */
export type Z3 = (commands: string) => string;

/** The part of Emscripten's module that is used here. */
interface Native {
  readonly HEAPU8: Uint8Array;
  _malloc(size: number): number;
  _free(pointer: number): void;
  _Z3_eval_smtlib2_string(context: unknown, commands: number): number;
  UTF8ToString(pointer: number): string;
}

let loading: Promise<Z3> | undefined;

/** Loading takes about half a second, so it waits for the first question that needs it. */
export function loadZ3(): Promise<Z3> {
  loading ??= start();
  return loading;
}

/**
 * The package's own wrapper starts a thread for each call, and passes the text on a stack that it has already given
 * up. Calling directly is quicker, and leaves no thread to keep the process alive.
 */
async function start(): Promise<Z3> {
  const { init } = await import("z3-solver");
  const { Z3, em } = await init();
  const native: Native = em;
  const context = Z3.mk_context(Z3.mk_config());
  const run: Z3 = (commands) => {
    const bytes = new TextEncoder().encode(`${commands}\0`);
    const pointer = native._malloc(bytes.length);
    try {
      native.HEAPU8.set(bytes, pointer);
      const answer = native.UTF8ToString(native._Z3_eval_smtlib2_string(context, pointer));
      if (answer.includes("(error")) throw new Error(`Z3 refused a question: ${answer}`);
      return answer;
    } finally {
      native._free(pointer);
    }
  };
  run("(set-logic QF_UFLIA)");
  return run;
}
