import { InputError } from '../support/input-error.ts';
import { nameAt, wrongShape } from '../support/shape.ts';
import { parseDay, type Waiver } from './waiver.ts';
import { requireList } from '../support/options.ts';

type WrittenWaiver = Omit<Waiver, 'expires'> & { expires: string | number };

/** Waivers with their dates as YYYY-MM-DD. A faulty one is refused now, not when a finding meets it. */
export function checkWaivers(waivers: readonly WrittenWaiver[] = []): Waiver[] {
  requireList('The option waivers', waivers);
  return waivers.map((waiver, index) => {
    const place = `/waivers/${index}`;
    for (const key of ['from', 'to', 'type', 'code', 'reason'] as const) {
      nameAt(waiver[key], `${place}/${key}`);
    }
    if (!/^(\/|$)/.test(waiver.path)) {
      throw wrongShape(`${place}/path`, 'a JSON Pointer, such as /lines/*/price');
    }
    const expires = parseDay(waiver.expires);
    if (expires) return { ...waiver, expires };
    throw new InputError(
      `${place}/expires: ${waiver.expires} is no date, or leaves day and month in doubt. Write it as YYYY-MM-DD.`,
    );
  });
}
