/**
 * How many messages there were, given how many each side recorded. Both ends record the same ones,
 * so the end that saw most stands for them all. Lines that name no side always count.
 */
export function countOnce(bySide: Iterable<[side: string, amount: number]>): number {
  const totals = new Map<string, number>();
  let [unsided, most] = [0, 0];
  for (const [side, amount] of bySide) {
    const total = (totals.get(side) ?? 0) + amount;
    totals.set(side, total);
    if (side === '') unsided = total;
    else most = Math.max(most, total);
  }
  return unsided + most;
}
