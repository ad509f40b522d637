import { Cache } from '../../../support/cache.ts';

/** Boxes and arrows without their names. Arrows and teams go by index. */
interface GraphOutline {
  boxes: { width: number; team?: number }[];
  arrows: [from: number, to: number][];
}

export interface Point {
  x: number;
  y: number;
}

export type Frame = Point & { width: number; height: number };

interface Drawing {
  left: number;
  top: number;
  width: number;
  height: number;
  /** `x` and `y` are the middle of a frame. */
  boxes: Frame[];
  teams: Map<number, Frame>;
  arrows: Point[][];
}

const BOX_HEIGHT = 30;
const MARGIN = 12;
/** About the width of a page. */
const MAX_WIDTH = 1250;
const KEPT_DRAWINGS = 200;

const drawings = new Cache<string, Drawing>(KEPT_DRAWINGS);

async function arrange({ boxes, arrows }: GraphOutline, rankdir: 'LR' | 'TB'): Promise<Drawing> {
  const { Graph, layout } = await import('@dagrejs/dagre');
  const graph = new Graph({ compound: true });
  const teams = new Set(boxes.flatMap(({ team }) => team ?? []));
  // Many arrows need room to fan out.
  const ranksep = rankdir === 'TB' ? 36 : 50 + arrows.length;
  graph.setGraph({ rankdir, ranksep, nodesep: 24, edgesep: 14, acyclicer: 'greedy' });
  for (const team of teams) graph.setNode(`team ${team}`, { width: 0, height: 0 });
  for (const [index, { width, team }] of boxes.entries()) {
    graph.setNode(`${index}`, { width, height: BOX_HEIGHT });
    if (team !== undefined) graph.setParent(`${index}`, `team ${team}`);
  }
  for (const [from, to] of arrows) graph.setEdge(`${from}`, `${to}`, {});
  layout(graph);
  const frameOf = (id: string): Frame => graph.node(id) as Frame;
  const paths: Point[][] = arrows.map(([from, to]) => graph.edge(`${from}`, `${to}`).points ?? []);
  // The size that dagre reports leaves out the arrows that go round the boxes.
  const { width = 0, height = 0 } = graph.graph();
  const points = [...paths.flat(), { x: 0, y: 0 }, { x: width, y: height }];
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [left, top] = [Math.min(...xs) - MARGIN, Math.min(...ys) - MARGIN];
  return {
    left,
    top,
    width: Math.ceil(Math.max(...xs) + MARGIN - left),
    height: Math.ceil(Math.max(...ys) + MARGIN - top),
    boxes: boxes.map((_, index) => frameOf(`${index}`)),
    teams: new Map([...teams].map((team) => [team, frameOf(`team ${team}`)])),
    arrows: paths,
  };
}

/** Messages flow from left to right or, where that would be too wide, downwards. */
export function layOut(outline: GraphOutline): Promise<Drawing> {
  return drawings.fetch(JSON.stringify(outline), async () => {
    const across = await arrange(outline, 'LR');
    const down = across.width > MAX_WIDTH ? await arrange(outline, 'TB') : across;
    return down.width < across.width ? down : across;
  });
}
