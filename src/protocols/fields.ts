import { isComposite, isObject, jsonOrText } from '../support/json.ts';

// Peers send anything. These read a field as its expected type, or as empty.

const NO_FIELDS: Record<string, unknown> = Object.freeze({});

export const asObject = (value: unknown): Record<string, unknown> =>
  isObject(value) ? value : NO_FIELDS;

export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const asName = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;

/** Tools and agents often write their JSON as text. Any other text, such as `42`, stays text. */
export function dataOrText(text: string): unknown {
  const parsed = jsonOrText(text);
  return isComposite(parsed) ? parsed : text;
}

/** The text of a JSON-RPC error object. */
export const errorText = (error: unknown): string =>
  asName(asObject(error).message) ?? JSON.stringify(error);
