import { isObject } from '../../../support/json.ts';
import { sum } from '../../../support/lists.ts';
import type { SenderReply } from './sender.ts';

/** How the vendors and the frameworks spell it: a total, or else its parts. */
const SPELLINGS = [
  ['totalTokens'],
  ['total_tokens'],
  ['totalTokenCount'],
  ['inputTokens', 'outputTokens'],
  ['input_tokens', 'output_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'],
  ['promptTokens', 'completionTokens'],
  ['prompt_tokens', 'completion_tokens'],
];

const isCount = (value: unknown): value is number =>
  Number.isSafeInteger(value) && Number(value) >= 0;

/** The tokens that a reply cost, if its metadata has them as `usage`. */
export function tokensOf({ metadata }: SenderReply): number | undefined {
  const usage = metadata?.usage;
  if (!isObject(usage)) return isCount(usage) ? usage : undefined;
  const amounts = SPELLINGS.map((keys) => keys.map((key) => usage[key]).filter(isCount));
  const first = amounts.find(({ length }) => length > 0);
  return first && sum(first, (amount) => amount);
}
