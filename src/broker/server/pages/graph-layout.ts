import type { EdgeLabel, GraphLabel, NodeLabel, Point } from '@dagrejs/dagre';
import { Cache } from '../../../support/cache.ts';

/** Boxes and arrows without their names. Arrows and teams go by index. */
interface Sketch {
  boxes: { width: number; team?: number }[];
  arrows: [from: number, to: number][];
}

export type Frame = Point & { width: number; height: number };

interface Drawing {
  width: number;
  height: number;
  /** `x` and `y` are the middle of a frame. */
  boxes: Frame[];
  teams: Map<number, Frame>;
  arrows: Point[][];
}

const BOX_HEIGHT = 30;
/** About the width of a page. */
const MAX_WIDTH = 1250;
const KEPT_DRAWINGS = 200;

const drawings = new Cache<string, Drawing>(KEPT_DRAWINGS);

async function arrange({ boxes, arrows }: Sketch, rankdir: 'LR' | 'TB'): Promise<Drawing> {
  const { Graph, layout } = await import('@dagrejs/dagre');
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ compound: true });
  const teams = new Set(boxes.flatMap(({ team }) => team ?? []));
  graph.setGraph({ rankdir, ranksep: 56, nodesep: 24, edgesep: 14, marginx: 4, marginy: 14 });
  for (const team of teams) graph.setNode(`team ${team}`, { width: 0, height: 0 });
  for (const [index, { width, team }] of boxes.entries()) {
    graph.setNode(`${index}`, { width, height: BOX_HEIGHT });
    if (team !== undefined) graph.setParent(`${index}`, `team ${team}`);
  }
  for (const [from, to] of arrows) graph.setEdge(`${from}`, `${to}`, {});
  layout(graph);
  const frameOf = (id: string): Frame => graph.node(id) as Frame;
  return {
    width: Math.ceil(graph.graph().width ?? 0),
    height: Math.ceil(graph.graph().height ?? 0),
    boxes: boxes.map((_, index) => frameOf(`${index}`)),
    teams: new Map([...teams].map((team) => [team, frameOf(`team ${team}`)])),
    arrows: arrows.map(([from, to]) => graph.edge(`${from}`, `${to}`).points ?? []),
  };
}

/** Messages flow from left to right or, where that would be too wide, downwards. */
export function layOut(sketch: Sketch): Promise<Drawing> {
  return drawings.fetch(JSON.stringify(sketch), async () => {
    const across = await arrange(sketch, 'LR');
    const down = across.width > MAX_WIDTH ? await arrange(sketch, 'TB') : across;
    return down.width < across.width ? down : across;
  });
}
