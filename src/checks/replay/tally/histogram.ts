const SECOND = 1000;
const DAY = 86_400 * SECOND;
/** Each divides the next, so that a histogram can be made coarser exactly. Then they double. */
const WIDTHS = [1, 5, 15, 60, 300, 900, 3600, 10_800, 21_600].map((seconds) => seconds * SECOND);
const MAX_BUCKETS = 96;

/** Counts over time, in the narrowest buckets of which MAX_BUCKETS span them all. */
export interface Histogram {
  /** Of a bucket, in milliseconds. */
  width: number;
  /** When the first bucket starts. */
  start: number;
  counts: number[];
}

const floorTo = (time: number, width: number): number => Math.floor(time / width) * width;

/** It may reuse and change `histogram`. An unknown time is left out. */
export function addTime(histogram?: Histogram, time?: number): Histogram | undefined {
  if (time === undefined) return histogram;
  const bucket = histogram ? Math.floor((time - histogram.start) / histogram.width) : -1;
  const amount = bucket >= 0 ? histogram?.counts[bucket] : undefined;
  if (!histogram || amount === undefined) {
    return addHistograms(histogram, { width: SECOND, start: floorTo(time, SECOND), counts: [1] });
  }
  histogram.counts[bucket] = amount + 1;
  return histogram;
}

/** The counts of `histogram` in the buckets of `frame`, which spans it and is no finer. */
export function countsIn(frame: Histogram, histogram: Histogram | undefined): number[] {
  const counts = frame.counts.map(() => 0);
  if (histogram) pour({ ...frame, counts }, histogram);
  return counts;
}

function pour(into: Histogram, { start, width, counts }: Histogram): void {
  for (const [index, amount] of counts.entries()) {
    const bucket = Math.floor((start + index * width - into.start) / into.width);
    into.counts[bucket] = (into.counts[bucket] ?? 0) + amount;
  }
}

const lastStart = ({ start, width, counts }: Histogram): number =>
  start + (counts.length - 1) * width;

/** The sum of two histograms. It may reuse and change the first. */
export function addHistograms(a?: Histogram, b?: Histogram): Histogram | undefined {
  if (!a || !b) return a ?? b;
  if (b.width <= a.width && b.start >= a.start && lastStart(b) < lastStart(a) + a.width) {
    pour(a, b);
    return a;
  }
  const [first, last] = [Math.min(a.start, b.start), Math.max(lastStart(a), lastStart(b))];
  let width = Math.max(a.width, b.width);
  const buckets = (): number => (floorTo(last, width) - floorTo(first, width)) / width + 1;
  while (buckets() > MAX_BUCKETS) {
    width = WIDTHS.find((wider) => wider > width) ?? Math.max(DAY, 2 * width);
  }
  const sum = { width, start: floorTo(first, width), counts: Array<number>(buckets()).fill(0) };
  pour(sum, a);
  pour(sum, b);
  return sum;
}
