/** One schema as source text. `type` is needed only where TypeScript cannot infer it: in a cycle. */
export interface ZodSource {
  code: string;
  type: string;
}

export const UNKNOWN: ZodSource = { code: 'z.unknown()', type: 'unknown' };
const NEVER: ZodSource = { code: 'z.never()', type: 'never' };

/** A JSON value as source text. Whatever it holds stays data. */
export function literal(value: unknown, indentation?: number): string {
  const text = JSON.stringify(value, null, indentation);
  // In an object literal this key would set the prototype.
  return text.includes('"__proto__":')
    ? `JSON.parse(${JSON.stringify(JSON.stringify(value))})`
    : text;
}

/** One member of an object. */
export function field(key: string, { code, type }: ZodSource, isRequired: boolean): ZodSource {
  const plain = /^[A-Za-z_$][\w$]*$/.test(key) ? key : literal(key);
  const name = key === '__proto__' ? `[${literal(key)}]` : plain;
  return isRequired
    ? { code: `${name}: ${code}`, type: `${name}: ${type}` }
    : { code: `${name}: ${code}.optional()`, type: `${name}?: ${type} | undefined` };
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

/** Members between brackets, both as code and as a type. */
export function enclosedAll(open: string, members: ZodSource[], close: string): ZodSource {
  const side = (key: keyof ZodSource): string =>
    enclosed(
      open,
      members.map((member) => member[key]),
      close,
    );
  return { code: side('code'), type: side('type') };
}

export function union(members: ZodSource[], maker: 'union' | 'xor' = 'union'): ZodSource {
  const [first = NEVER, second] = members;
  if (!second) return first;
  const type = `(${members.map((member) => member.type).join(' | ')})`;
  const codes = members.map(({ code }) => code);
  const others = codes.filter((code) => code !== 'z.null()');
  const isNullable = maker === 'union' && codes.length === 2 && others.length === 1;
  return {
    code: isNullable ? `${others[0]}.nullable()` : `z.${maker}(${enclosed('[', codes, ']')})`,
    type,
  };
}

/** The schema of exactly one value. */
export function constant(value: unknown): ZodSource {
  if (value === null) return { code: 'z.null()', type: 'null' };
  if (typeof value !== 'object')
    return { code: `z.literal(${literal(value)})`, type: literal(value) };
  if (Array.isArray(value)) {
    const { code, type } = enclosedAll('[', value.map(constant), ']');
    return { code: `z.tuple(${code})`, type };
  }
  const fields = Object.entries(value).map(([key, member]) => field(key, constant(member), true));
  const { code, type } = enclosedAll('{', fields, '}');
  return { code: `z.strictObject(${code})`, type };
}

export const regexCheck = (pattern: string): string =>
  `.regex(new RegExp(${literal(pattern)}, "u"))`;

/** `.min(1).max(5)`, for those of the calls whose argument is set. */
export function checks(calls: Record<string, number | undefined>): string {
  return Object.entries(calls)
    .map(([method, bound]) => (bound === undefined ? '' : `.${method}(${bound})`))
    .join('');
}
