import type { MergedSchema } from '../../../schema/diagnosis/merged-schema.ts';
import { withChoices } from '../../../schema/union-branch.ts';

const NUMBER = /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i;

/** A parameter travels as text. This is the value that it stands for, by its documented type. */
export function fromText(wanted: MergedSchema, given: unknown, separator?: string): unknown {
  const { types } = wanted;
  const isList = Array.isArray(given) || (!types.includes('string') && types.includes('array'));
  if (isList) {
    const items = typeof given === 'string' && separator ? given.split(separator) : [given].flat();
    const list = withChoices(wanted, []);
    return items.map((item, index) => fromText(list.ofItem(index), item));
  }
  if (typeof given === 'object') return given;
  const text = String(given as string | number | boolean);
  const readings: unknown[] = [text];
  if (NUMBER.test(text)) readings.push(Number(text));
  if (text === 'true' || text === 'false') readings.push(text === 'true');
  const meant = readings.find((reading) => wanted.accepts(reading));
  return meant ?? (types.includes('string') ? text : readings.at(-1));
}
