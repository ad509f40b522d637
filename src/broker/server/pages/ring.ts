interface Point {
  x: number;
  y: number;
}

export interface Seat extends Point {
  /** In degrees, clockwise from the right. */
  angle: number;
}

/** Counterparts follow one another, so that most lines stay short and teams sit together. */
function neighbourOrder(pairs: readonly (readonly [string, string])[]): string[] {
  const neighbours = new Map<string, Set<string>>();
  for (const [one, other] of pairs.flatMap(([a, b]) => [[a, b] as const, [b, a] as const])) {
    neighbours.set(one, (neighbours.get(one) ?? new Set<string>()).add(other));
  }
  const degree = (name: string): number => neighbours.get(name)?.size ?? 0;
  const busiestLast = (a: string, b: string): number => degree(a) - degree(b) || b.localeCompare(a);
  const seated = new Set<string>();
  const waiting = [...neighbours.keys()].toSorted(busiestLast);
  for (let name = waiting.pop(); name !== undefined; name = waiting.pop()) {
    if (seated.has(name)) continue;
    seated.add(name);
    // The least connected neighbour is seated next, as it has no better place.
    waiting.push(...[...(neighbours.get(name) ?? [])].toSorted(busiestLast).toReversed());
  }
  return [...seated];
}

/** Seats every name evenly on an ellipse around the origin, the busiest on the left. */
export function seatOnRing(
  pairs: readonly (readonly [string, string])[],
  radius: Point,
): Map<string, Seat> {
  const names = neighbourOrder(pairs);
  return new Map(
    names.map((name, index) => {
      const angle = (180 + (360 * index) / names.length) % 360;
      const radians = (angle * Math.PI) / 180;
      return [name, { angle, x: radius.x * Math.cos(radians), y: radius.y * Math.sin(radians) }];
    }),
  );
}

export const coordinates = ({ x, y }: Point): string => `${x.toFixed(1)} ${y.toFixed(1)}`;

function stepTowards(start: Point, goal: Point, length: number): Point {
  const share = length / (Math.hypot(goal.x - start.x, goal.y - start.y) || 1);
  return { x: start.x + (goal.x - start.x) * share, y: start.y + (goal.y - start.y) * share };
}

/** An SVG path between two seats that stops short of each. On a dense ring it curves inwards, past the seats between. */
export function chord(from: Seat, to: Seat, isDense: boolean): string {
  const gap = isDense ? 9 : 17;
  const origin = { x: 0, y: 0 };
  if (from === to) {
    const { x, y } = stepTowards(from, origin, 55);
    const [dx, dy] = [(y - from.y) / 2, (from.x - x) / 2];
    const [out, back] = [
      { x: x + dx, y: y + dy },
      { x: x - dx, y: y - dy },
    ];
    return `M${coordinates(from)}C${[out, back, stepTowards(to, back, gap)].map(coordinates).join(' ')}`;
  }
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const middle = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
  const depth = Math.min(Math.hypot(middle.x, middle.y) * 0.6, 30 + Math.hypot(dx, dy) / 2);
  const { x, y } = stepTowards(middle, origin, isDense ? depth : depth / 6);
  // Bending to the left keeps the two directions between a pair apart.
  const bend = { x: x + dy * 0.09, y: y - dx * 0.09 };
  const [start, end] = [from, to].map((seat) => coordinates(stepTowards(seat, bend, gap)));
  return `M${start}Q${coordinates(bend)} ${end}`;
}
