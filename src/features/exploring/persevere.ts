import type { RecordRef } from "../../model/scenario.ts";
import { type Attempt, attempt } from "./attempts.ts";
import { note, reliability, type Score } from "./experience.ts";
import { type Lever, leverName, leversFor } from "./levers.ts";
import { isOffered, isRequest, type Move, movesOn, nameOf } from "./moves.ts";
import type { Session } from "./session.ts";

/** For the move itself, and for the moves that clear its way. */
const MOST_ROUNDS = [4, 2];

/**
 * Attempts a move. If it is refused, and has seldom gone through, this changes something that the obstacle reads and
 * attempts it again: it sets the manager whose approval is wanted, or brings in the stock that is short.
 */
export async function persevere(
  session: Session,
  move: Move,
  focus: RecordRef | undefined,
  isUrgent: boolean,
  depth = 0,
): Promise<boolean> {
  const { model, random, experience } = session;
  let result = await attempt(session, move, focus);
  const successes = experience.score(`successes ${nameOf(move)}`);
  const persists = !result.worked && ((isUrgent && move.kind === "act") || random.chance(persistence(move, successes)));
  for (let round = 0; persists && isRequest(move) && !result.worked && round < (MOST_ROUNDS[depth] ?? 0); round++) {
    const obstacle = `${nameOf(move)} ${obstacleOf(result)}`;
    const scoreOf = (lever: Lever) => experience.score(`${obstacle}: ${leverName(lever)}`);
    const lever = random.weighted(leversFor(model, move, result.fault), (one) => reliability(scoreOf(one)));
    if (lever === undefined || !random.chance(4 * Math.sqrt(reliability(scoreOf(lever))))) break;
    const about = move.record ?? focus;
    const clearing = moveFor(session, lever, about);
    const earlier = obstacleOf(result);
    if (clearing && (await persevere(session, clearing, about, isUrgent, depth + 1))) {
      if (move.record && !session.exists(move.record)) break;
      result = await attempt(session, move, focus);
    }
    note(scoreOf(lever), result.worked || obstacleOf(result) !== earlier);
  }
  note(successes, result.worked);
  return result.worked;
}

/** An action leads on, whereas one more record of a kind seldom does. Hope fades for what never goes through. */
function persistence({ kind }: Move, { tried, worked }: Score): number {
  const wish = kind === "act" ? Math.max(0.5, 20 / (20 + worked)) : Math.max(0.05, 8 / (8 + worked));
  return wish * Math.min(1, Math.max(0.2, (15 * (worked + 1)) / (tried + 1)));
}

const obstacleOf = ({ fault }: Attempt): string => `${fault?.code} ${fault?.field?.replace(/\d+/g, "")}`;

function moveFor(session: Session, lever: Lever, about: RecordRef | undefined): Move | undefined {
  const { entity } = lever;
  if (lever.kind === "create") return { kind: "create", entity };
  const record = session.nearest(entity.name, about ? [about] : []);
  if (record === undefined) return isOffered(entity, "create") ? { kind: "create", entity } : undefined;
  if (lever.kind === "update") return { kind: "update", entity, record, field: lever.field };
  const moves = movesOn(session.model, record, session.stateOf(record)).filter(
    ({ kind }) => kind === "act" || kind === "timer",
  );
  return session.random.pick(moves);
}
