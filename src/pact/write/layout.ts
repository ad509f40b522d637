import { isObject } from '../../finding/json.ts';

const MAX_INLINE = 80;

/** JSON with sorted keys, in which a short list or object stays on one line. */
export function layOut(value: unknown, indent: string): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const inner = `${indent}  `;
  const members = isObject(value)
    ? Object.keys(value)
        .filter((key) => value[key] !== undefined)
        .toSorted()
        .map((key) => `${JSON.stringify(key)}: ${layOut(value[key], inner)}`)
    : (value as unknown[]).map((item) => layOut(item, inner));
  const [open, close] = isObject(value) ? '{}' : '[]';
  const length = members.reduce((sum, member) => sum + member.length + 2, 0);
  return length <= MAX_INLINE
    ? `${open}${members.join(', ')}${close}`
    : `${open}\n${inner}${members.join(`,\n${inner}`)}\n${indent}${close}`;
}
