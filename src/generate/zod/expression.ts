/** One schema as source text. `type` is needed only where TypeScript cannot infer it: in a cycle. */
export interface Expression {
  code: string;
  type: string;
}

export const UNKNOWN: Expression = { code: 'z.unknown()', type: 'unknown' };
const NEVER: Expression = { code: 'z.never()', type: 'never' };

/** A JSON value as source text. Whatever it holds stays data. */
export function literal(value: unknown, indentation?: number): string {
  const text = JSON.stringify(value, null, indentation);
  // In an object literal this key would set the prototype.
  return text.includes('"__proto__":')
    ? `JSON.parse(${JSON.stringify(JSON.stringify(value))})`
    : text;
}

export function propertyKey(key: string): string {
  if (key === '__proto__') return `[${literal(key)}]`;
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : literal(key);
}

const MAX_INLINE = 72;

/** Members between brackets: on one line while that is short, and else one to a line. */
export function enclosed(open: string, members: string[], close: string): string {
  const inline = members.join(', ');
  const space = open === '{' && inline ? ' ' : '';
  if (inline.length <= MAX_INLINE && !inline.includes('\n'))
    return open + space + inline + space + close;
  const lines = members.map((member) => `  ${member.replaceAll('\n', '\n  ')},`);
  return [open, ...lines, close].join('\n');
}

export function union(members: Expression[], maker = 'z.union('): Expression {
  const [first = NEVER, second] = members;
  if (!second) return first;
  const type = `(${members.map((member) => member.type).join(' | ')})`;
  const others = members.filter(({ code }) => code !== 'z.null()');
  if (maker === 'z.union(' && members.length === 2 && others.length === 1) {
    return { code: `${others[0]?.code}.nullable()`, type };
  }
  return {
    code: `${maker}${enclosed(
      '[',
      members.map(({ code }) => code),
      ']',
    )})`,
    type,
  };
}

/** The schema of exactly one value. */
export function constant(value: unknown): Expression {
  if (value === null) return { code: 'z.null()', type: 'null' };
  if (typeof value !== 'object')
    return { code: `z.literal(${literal(value)})`, type: literal(value) };
  const members = Object.entries(value).map(([key, member]) => ({
    label: Array.isArray(value) ? '' : `${propertyKey(key)}: `,
    ...constant(member),
  }));
  const [maker, open, close] = Array.isArray(value)
    ? ['tuple', '[', ']']
    : ['strictObject', '{', '}'];
  return {
    code: `z.${maker}(${enclosed(
      open,
      members.map(({ label, code }) => label + code),
      close,
    )})`,
    type: enclosed(
      open,
      members.map(({ label, type }) => label + type),
      close,
    ),
  };
}

/** `.min(1).max(5)`, for those of the calls whose argument is set. */
export function checks(calls: Record<string, number | undefined>): string {
  return Object.entries(calls)
    .map(([method, bound]) => (bound === undefined ? '' : `.${method}(${bound})`))
    .join('');
}
