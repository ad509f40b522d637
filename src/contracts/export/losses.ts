import { isObject } from '../../support/json.ts';
import { schemaNotes } from '../../schema/extension.ts';
import { mapSubschemas } from '../../schema/keywords.ts';
import type { JsonSchema, Loss, MessageSchema } from '../../schema/types.ts';
import { WIDENED_KEYWORD } from '../../schema/zod-rule/definition.ts';

/** What a library reads, or what it gives back. */
export type SchemaSide = 'input' | 'output';

type Mark = Omit<Loss, 'path'>;

/** Losses ride on their subschemas while the export is put together, and get their paths last. */
const MARKS = 'x-agent-pact-marks';

export interface Sketch {
  [keyword: string]: unknown;
  [MARKS]?: Mark[];
}

function marked(sketch: Sketch, mark: Mark): Sketch {
  const others = (sketch[MARKS] ?? []).filter(({ kind }) => kind !== mark.kind);
  return { ...sketch, [MARKS]: [...others, mark] };
}

/** The library refuses some values that `sketch` allows. */
export function acceptsLess(sketch: Sketch, kind: string): Sketch {
  return marked(sketch, { kind, direction: 'accepts-less' });
}

/**
 * The library also takes some values of `wider`. What the author meant stays as the first branch,
 * where examples, diagnosis and vendors' schemas find it.
 */
export function widened(meant: Sketch, kind: string, wider: Sketch = {}): Sketch {
  return marked({ anyOf: [meant, wider] }, { kind, direction: 'accepts-more' });
}

/** Whether `sketch` itself has a loss. With `except`, one of another kind. */
export function hasOwnLoss(sketch: Sketch, except?: string): boolean {
  return !!sketch[MARKS]?.some(({ kind }) => kind !== except);
}

/** For a sketch that has turned out exact, or has been made so. Its widened places stay known. */
export function withoutLosses(sketch: Sketch): Sketch {
  const { [MARKS]: marks = [], ...keywords } = sketch;
  const wider = marks.find(({ direction }) => direction === 'accepts-more');
  const inner = mapSubschemas(keywords, '', (part) =>
    isObject(part) ? withoutLosses(part) : part,
  );
  return wider ? { ...inner, [WIDENED_KEYWORD]: wider.kind } : inner;
}

export function holdsLoss(sketch: Sketch): boolean {
  return JSON.stringify(sketch).includes(MARKS);
}

export function collectLosses(sketch: Sketch): MessageSchema {
  const text = JSON.stringify(sketch);
  const plain = JSON.parse(text) as Sketch;
  if (!text.includes(MARKS)) return { schema: plain };
  const losses: Loss[] = [];
  function collect(subschema: JsonSchema, path: string): JsonSchema {
    if (!isObject(subschema)) return subschema;
    const { [MARKS]: marks = [], ...keywords } = subschema as Sketch;
    for (const mark of marks) losses.push({ path, ...mark });
    return mapSubschemas(keywords, path, collect);
  }
  const schema = collect(plain, '');
  return { schema, ...schemaNotes({ losses }) };
}
