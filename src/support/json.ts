import { parseNoting } from './numerals.ts';

export type Json = null | boolean | number | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

/** The deepest nesting of a message, schema or other document that is read. */
export const MAX_NESTING = 256;
export const TOO_DEEP = `nests deeper than the limit of ${MAX_NESTING} levels`;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A copy of a value as JSON would carry it. What JSON cannot write at all becomes null. */
export const throughJson = (value: unknown): Json =>
  JSON.parse(JSON.stringify(value) ?? 'null') as Json;

/** Whether arrays and objects nest more than `limit` deep. A cyclic value always does. */
export function nestsDeeperThan(value: unknown, limit: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (limit === 0) return true;
  const children: unknown[] = Array.isArray(value) ? value : Object.values(value);
  for (const child of children) if (nestsDeeperThan(child, limit - 1)) return true;
  return false;
}

/** A native search, which spares most lines the walk through every character. */
function hasMoreBrackets(text: string, limit: number): boolean {
  let brackets = 0;
  for (const bracket of '[{') {
    for (let at = text.indexOf(bracket); at >= 0; at = text.indexOf(bracket, at + 1)) {
      if (++brackets > limit) return true;
    }
  }
  return false;
}

/** Goes by the text, because parsing millions of open brackets would take gigabytes. */
export function textNestsDeeperThan(text: string, limit: number): boolean {
  if (text.length <= limit || !hasMoreBrackets(text, limit)) return false;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === '\\') at++;
    } else if (character === '}' || character === ']') depth--;
    else if ((character === '{' || character === '[') && ++depth > limit) return true;
  }
  return false;
}

/** Rules out most prose. A failed parse takes ten times as long as a good one. */
const MAY_BE_JSON =
  /^\s*(?:\{|"|\[\s*[^A-Z]|(?:true|false|null|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)\s*$)/;

/** What the text says as JSON or, if it is none, the text itself. */
export function jsonOrText(text: string, parse = parseNoting): Json {
  try {
    return MAY_BE_JSON.test(text) ? (parse(text) as Json) : text;
  } catch {
    return text;
  }
}

/** Whether it is an object or a list. */
export const isComposite = (value: unknown): boolean => typeof value === 'object' && value !== null;

/** Whether a media type, with or without its parameters, is JSON. */
export const isJsonType = (type: string): boolean => /^[^;]*[/+]json\s*(?:;|$)/i.test(type);
