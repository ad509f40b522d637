import { Cache } from '../support/cache.ts';
import { obtain } from '../support/lists.ts';

const MAX_REMEMBERED = 64;

/** Remembers `compute`'s latest answers by the JSON text of their arguments, so equal ones share. */
export function byContent<Key, Value extends object>(
  compute: (key: Key) => Value,
): (key: Key) => Value {
  const answers = new Cache<string, Value>(MAX_REMEMBERED);
  return (key) => obtain(answers, JSON.stringify(key), () => compute(key));
}
