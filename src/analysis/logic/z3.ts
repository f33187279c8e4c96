/** Runs SMT-LIB commands, and gives what they print. */
export type Z3 = (commands: string) => string;

/**
 * Z3 has two kinds of arithmetic. The older is several times as quick on most questions here, and the newer settles more
 * of the hard ones. Nearly every part of a scenario matters, so that search spares Z3 from finding out which do.
 */
const SETUPS = {
  older: { "arith.solver": 2, auto_config: false, relevancy: 2 },
  newer: { "arith.solver": 6, auto_config: true, relevancy: 2 },
  scenarios: { "arith.solver": 2, auto_config: false, relevancy: 0 },
};
type Setup = keyof typeof SETUPS;

const optionsOf = (setup: Setup): string[] =>
  Object.entries(SETUPS[setup]).map(([name, value]) => `(set-option :smt.${name} ${value})`);

/** The part of Emscripten's module that is used here. */
interface Native {
  readonly HEAPU8: Uint8Array;
  _malloc(size: number): number;
  _free(pointer: number): void;
  _Z3_eval_smtlib2_string(context: unknown, commands: number): number;
  UTF8ToString(pointer: number): string;
}

interface Solver {
  readonly z3: Z3;
  close(): void;
}

let loading: Promise<(setup: Setup) => Solver> | undefined;
const shared: Partial<Record<Setup, Z3>> = {};

/** Loading takes a third of a second, so it waits for the first question that needs it. */
function load(): ReturnType<typeof start> {
  loading ??= start();
  return loading;
}

/** Others use it too, so whatever is asserted must be taken back before the next `await`. */
export async function loadZ3(setup: Setup): Promise<Z3> {
  const open = await load();
  shared[setup] ??= open(setup).z3;
  return shared[setup];
}

export async function withOwnZ3<Result>(work: (z3: Z3) => Promise<Result>): Promise<Result> {
  const { z3, close } = (await load())("scenarios");
  return work(z3).finally(close);
}

async function start(): Promise<(setup: Setup) => Solver> {
  const { init } = await import("z3-solver");
  const { Z3, em } = await init();
  let current: Setup | undefined;
  return (setup) => {
    const config = Z3.mk_config();
    const context = Z3.mk_context(config);
    Z3.del_config(config);
    const run: Z3 = (commands) => {
      // All contexts share their options.
      const options = current === setup ? "" : optionsOf(setup).join("");
      current = setup;
      return evaluate(em, context, options + commands);
    };
    run("(set-logic QF_UFLIA)");
    return { z3: run, close: () => Z3.del_context(context) };
  };
}

/**
 * The package's own wrapper starts a thread for each call, and passes the text on a stack that it has already given
 * up. Calling directly is quicker, and leaves no thread to keep the process alive.
 */
function evaluate(native: Native, context: unknown, commands: string): string {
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
}
