import type { SensitiveSpan } from './sensitive-text.ts';

/** `text` with what `replace` gives for each of the spans, which are in order. */
export function replaceSpans(
  text: string,
  spans: readonly SensitiveSpan[],
  replace: (sensitive: string) => string,
): string {
  let [result, done] = ['', 0];
  for (const { start, end } of spans) {
    result += text.slice(done, start) + replace(text.slice(start, end));
    done = end;
  }
  return result + text.slice(done);
}
