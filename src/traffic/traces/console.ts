// What OpenTelemetry's console exporters print: JSON in Python, and inspected objects in JavaScript.

import { stripVTControlCharacters } from 'node:util';
import { asList, asName, asObject } from '../../protocols/fields.ts';
import { isObject, jsonOrText } from '../../support/json.ts';
import { Attributes } from './attributes.ts';
import type { TraceSpan } from './span.ts';

export const INSPECTED_START = /^\{\r?\n {2}\w+: /;

const STRING = /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"|`[^`\\]*(?:\\.[^`\\]*)*`/g;
const TEXT = `(?:${STRING.source})`;
const TOKEN = new RegExp(
  [
    // A text with line breaks is printed as a sum, and a long one is cut.
    `(?<text>${TEXT}(?: \\+\\s+${TEXT})*)(?<cut>\\.{3} \\d+ more characters?)?`,
    '(?<key>[A-Za-z_$][\\w$]*)(?=: )',
    '(?<unknown>\\bundefined\\b|\\bNaN\\b|-?Infinity|\\[(?:Object|Array|Getter)\\]|\\.{3} \\d+ more items?)',
    // A class's name, and the whole of a Map.
    '(?<map>Map\\(\\d+\\) \\{[^{}]*\\})|(?:\\[Object: null prototype\\]|\\b[A-Z_]\\w*) (?=\\{)',
  ].join('|'),
  'g',
);
const ESCAPES: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

function unquote(literal: string): string {
  return literal
    .slice(1, -1)
    .replaceAll(/\\(?:x(\w{2})|u(\w{4})|(.))/g, (_, byte?: string, unit?: string, letter = '') =>
      letter ? (ESCAPES[letter] ?? letter) : String.fromCharCode(parseInt(byte ?? unit ?? '', 16)),
    );
}

/** Reads what `console.dir` printed, without running it. */
export function parseInspected(printed: string): unknown {
  const json = stripVTControlCharacters(printed).replaceAll(TOKEN, (...match: unknown[]) => {
    const {
      text,
      cut = '',
      key,
      unknown,
      map,
    } = match.at(-1) as Record<string, string | undefined>;
    if (text) return JSON.stringify((text.match(STRING) ?? []).map(unquote).join('') + cut);
    return key ? `"${key}"` : (unknown ?? map) ? 'null' : '';
  });
  const value = jsonOrText(json);
  return isObject(value) ? value : undefined;
}

const idOf = (id: unknown): string | undefined => asName(id)?.replace(/^0x/, '');

const attributesOf = (fields: unknown): Attributes => Attributes.of(asObject(fields));

export function spanOfConsole(document: unknown): TraceSpan | undefined {
  const span = asObject(document);
  const context = asObject(span.context);
  const isJavaScript = typeof span.timestamp === 'number' && typeof span.duration === 'number';
  const traceId = idOf(isJavaScript ? span.traceId : context.trace_id);
  const spanId = idOf(isJavaScript ? span.id : context.span_id);
  if (!traceId || !spanId) return undefined;
  const [start, end] = isJavaScript
    ? [Number(span.timestamp) / 1000, (Number(span.timestamp) + Number(span.duration)) / 1000]
    : [Date.parse(String(span.start_time)), Date.parse(String(span.end_time))];
  const status = asObject(span.status);
  const hasFailed = status.code === 2 || status.status_code === 'ERROR';
  return {
    traceId,
    spanId,
    parentId: idOf(span.parent_id ?? span.parentId ?? asObject(span.parentSpanContext).spanId),
    name: asName(span.name) ?? '',
    start: Math.floor(start) || undefined,
    end: Math.floor(end) || undefined,
    service: asName(asObject(asObject(span.resource).attributes)['service.name']),
    attributes: attributesOf(span.attributes),
    events: asList(span.events)
      .map(asObject)
      .map(({ name, attributes }) => ({
        name: asName(name) ?? '',
        attributes: attributesOf(attributes),
      })),
    error: hasFailed ? (asName(status.description ?? status.message) ?? '') : undefined,
  };
}
