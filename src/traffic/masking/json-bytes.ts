import type { JsonObject } from '../../support/json.ts';

const MIN_TEXT_BYTES = 6;

const isByte = (value: unknown): boolean => value === ((value as number) & 0xff);

/** The bytes of a Buffer or a Uint8Array, in the forms that JSON gives them. */
export function bytesOf(object: JsonObject, keys: string[]): Buffer | undefined {
  const isIndexed = keys[0] === '0' && keys.at(-1) === String(keys.length - 1);
  const list = isIndexed ? Object.values(object) : object.type === 'Buffer' && object.data;
  const isText = Array.isArray(list) && list.length >= MIN_TEXT_BYTES;
  const isBytes = isText && list.every((item) => typeof item === 'number' && isByte(item));
  return isBytes && (isIndexed || keys.length === 2) ? Buffer.from(list as number[]) : undefined;
}
