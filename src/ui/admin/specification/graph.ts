import { Graph, layout } from "@dagrejs/dagre";
import type { Point } from "../../components/use-drag.ts";

export interface Box {
  readonly id: string;
  readonly width: number;
  readonly height: number;
}

export interface Arrow {
  readonly from: string;
  readonly to: string;
  /** Each on a line of its own. */
  readonly labels: readonly string[];
}

export interface Drawing<B, A> {
  readonly width: number;
  readonly height: number;
  /** Placed by their top left corners. */
  readonly boxes: readonly (B & Point)[];
  readonly arrows: readonly (A & { readonly path: string; readonly labelAt: Point })[];
}

export const LABEL_SIZE = 11.5;
export const LINE_HEIGHT = 15;

const ruler = document.createElement("canvas").getContext("2d");

export function textWidth(text: string, size: number, weight = 400): number {
  if (!ruler) return text.length * size;
  ruler.font = `${weight} ${size}px ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(ruler.measureText(text).width);
}

/** Arrows between the same boxes that look alike become one, with all their labels. */
export function merged<A extends Arrow>(arrows: readonly A[]): A[] {
  const byLook = new Map<string, A>();
  for (const arrow of arrows) {
    const look = JSON.stringify({ ...arrow, labels: [] });
    byLook.set(look, { ...arrow, labels: [...(byLook.get(look)?.labels ?? []), ...arrow.labels] });
  }
  return [...byLook.values()];
}

export function drawGraph<B extends Box, A extends Arrow>(
  boxes: readonly B[],
  arrows: readonly A[],
  direction: "TB" | "BT" | "LR",
): Drawing<B, A> {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ rankdir: direction, nodesep: 28, edgesep: 16, ranksep: 44, marginx: 20, marginy: 20 });
  // The library keeps its nodes in plain objects, where a name such as `constructor` is not safe.
  const keys = new Map(boxes.map(({ id }, index) => [id, `n${index}`]));
  const keyOf = (id: string): string => keys.get(id) ?? "";
  for (const { id, width, height } of boxes) graph.setNode(keyOf(id), { width, height });
  arrows.forEach(({ from, to, labels }, index) => {
    const width = Math.max(0, ...labels.map((label) => textWidth(label, LABEL_SIZE) + 8));
    graph.setEdge(keyOf(from), keyOf(to), { width, height: labels.length * LINE_HEIGHT, labelpos: "c" }, `e${index}`);
  });
  layout(graph);

  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    boxes: boxes.map((box) => {
      const { x = 0, y = 0 } = graph.node(keyOf(box.id));
      return { ...box, x: x - box.width / 2, y: y - box.height / 2 };
    }),
    arrows: arrows.map((arrow, index) => {
      const { points = [], x = 0, y = 0 } = graph.edge(keyOf(arrow.from), keyOf(arrow.to), `e${index}`);
      return { ...arrow, path: curveAlong(points), labelAt: { x, y } };
    }),
  };
}

/** From the first point to the last, rounding the corners between. */
function curveAlong(points: readonly Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const [before, next] = [points[index - 1], points[index + 1]];
      if (!before || !next) return `${before ? "L" : "M"}${x} ${y}`;
      return `L${(before.x + x) / 2} ${(before.y + y) / 2}Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
    })
    .join("");
}
