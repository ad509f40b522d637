/** The structure of a regular expression. What one character matches is left to JavaScript. */
export type Expression =
  | { op: 'character'; source: string }
  | { op: 'sequence' | 'choice'; parts: Expression[] }
  | { op: 'repeat'; body: Expression; least: number; most: number }
  | { op: 'ahead' | 'behind'; body: Expression; source: string; isNegated: boolean }
  | { op: 'start' | 'end' | 'boundary' | 'inside' }
  /** A back-reference, or a group with flags of its own. */
  | { op: 'irregular'; isReference?: true };

const ESCAPE = String.raw`\\(?:[pPu]\{[^}]*\}|u[dD][89abAB]..\\u[dD][c-fC-F]..|u....|x..|c.|k<[^>]*>|[1-9]\d*|.)`;
const CLASS = String.raw`\[(?:\\.|[^\]\\])*\]`;
const OPENING = String.raw`\((?:\?(?:<?[=!]|<[^>]*>|[a-z-]*:))?`;
const QUANTIFIER = String.raw`(?:[*+?]|\{\d+(?:,\d*)?\})\??`;
const TOKEN = new RegExp([ESCAPE, CLASS, OPENING, QUANTIFIER, '.'].join('|'), 'gsu');

const ASSERTIONS = new Map<string, Expression>([
  ['^', { op: 'start' }],
  ['$', { op: 'end' }],
  ['\\b', { op: 'boundary' }],
  ['\\B', { op: 'inside' }],
]);

function repetitions(token = ''): { least: number; most: number } | undefined {
  if (/^[*+?]/.test(token))
    return { least: token[0] === '+' ? 1 : 0, most: token[0] === '?' ? 1 : Infinity };
  const [, least, most = least] = /^\{(\d+)(?:,(\d*))?\}/.exec(token) ?? [];
  return least ? { least: Number(least), most: most ? Number(most) : Infinity } : undefined;
}

function group(opening: string, body: Expression, source: string): Expression {
  const [, behind, sign] = /^\(\?(<?)([=!])/.exec(opening) ?? [];
  if (sign) return { op: behind ? 'behind' : 'ahead', body, source, isNegated: sign === '!' };
  return /^\(\?[a-z-]+:/.test(opening) ? { op: 'irregular' } : body;
}

/** Reads an expression that JavaScript has already accepted. */
export function parseExpression(source: string): Expression {
  const tokens = source.match(TOKEN) ?? [];
  let position = 0;

  function single(token: string): Expression {
    if (token.startsWith('(')) {
      const [first, body] = [position, choice()];
      return group(token, body, tokens.slice(first, position - 1).join(''));
    }
    if (/^\\[k1-9]/.test(token)) return { op: 'irregular', isReference: true };
    return ASSERTIONS.get(token) ?? { op: 'character', source: token };
  }

  function choice(): Expression {
    let parts: Expression[] = [];
    const branches: Expression[] = [{ op: 'sequence', parts }];
    for (let token = tokens[position++]; token && token !== ')'; token = tokens[position++]) {
      if (token === '|') {
        branches.push({ op: 'sequence', parts: (parts = []) });
        continue;
      }
      const body = single(token);
      const times = repetitions(tokens[position]);
      if (times) position++;
      parts.push(times ? { op: 'repeat', body, ...times } : body);
    }
    return { op: 'choice', parts: branches };
  }

  return choice();
}

/** The sources of all the single characters and classes in an expression. */
export function charactersIn(expression: Expression): string[] {
  if (expression.op === 'character') return [expression.source];
  if (expression.op === 'boundary' || expression.op === 'inside') return ['\\w'];
  if ('parts' in expression) return expression.parts.flatMap(charactersIn);
  return 'body' in expression ? charactersIn(expression.body) : [];
}
