/**
 * How many messages there were, given how many each side recorded. Both ends record the same ones,
 * so the end that saw most stands for them all. Lines that name no side always count.
 */
export function countOnce(bySide: Iterable<[side: string, amount: number]>): number {
  let [unsided, most] = [0, 0];
  for (const [side, amount] of bySide) {
    if (side === '') unsided += amount;
    else most = Math.max(most, amount);
  }
  return unsided + most;
}
