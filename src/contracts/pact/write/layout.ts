import { numeralAt } from '../../../support/numerals.ts';

const MAX_INLINE = 80;

/** Interactions often share their schema, which is most of their text. */
const schemaTexts = new WeakMap<object, { indent: string; text: string }>();

/** JSON with sorted keys, in which a short list or object stays on one line. */
export function layOut(value: unknown, indent: string): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (!('$schema' in value)) return layOutMembers(value, indent);
  let known = schemaTexts.get(value);
  if (known?.indent !== indent)
    schemaTexts.set(value, (known = { indent, text: layOutMembers(value, indent) }));
  return known.text;
}

function layOutMembers(value: object, indent: string): string {
  const inner = `${indent}  `;
  const isList = Array.isArray(value);
  const members: string[] = [];
  if (isList)
    value.forEach((item, at) => members.push(numeralAt(value, at) ?? layOut(item, inner)));
  else {
    for (const key of Object.keys(value).sort()) {
      const field = (value as Record<string, unknown>)[key];
      if (field !== undefined)
        members.push(`${JSON.stringify(key)}: ${numeralAt(value, key) ?? layOut(field, inner)}`);
    }
  }
  let length = 0;
  for (const member of members) length += member.length + 2;
  const text =
    length <= MAX_INLINE
      ? members.join(', ')
      : `\n${inner}${members.join(`,\n${inner}`)}\n${indent}`;
  return isList ? `[${text}]` : `{${text}}`;
}
