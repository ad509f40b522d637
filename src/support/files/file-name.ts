import { basename, isAbsolute, relative, sep } from 'node:path';

function percentEncode(character: string): string {
  // Half a surrogate pair has no UTF-8.
  if (/\p{Cs}/u.test(character)) return `%u${character.charCodeAt(0).toString(16)}`;
  return Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');
}

/**
 * An agent's or a type's name as one part of a path. It cannot leave its folder, and two names
 * never give the same part: what a file system would read as something else is percent-encoded.
 */
export function toFileName(name: string): string {
  return (
    name
      .replace(/[^\p{L}\p{M}\p{N} ._@+-]|^[. ]|[. ]$/gu, percentEncode)
      // The folder of a peer with such a name would be taken for a schema's file.
      .replace(/\.(?=schema\.(?:json|ya?ml)$)/i, percentEncode)
  );
}

export function fromFileName(fileName: string): string {
  return fileName.replace(/(?:%[\dA-F]{2})+|%u(d[\da-f]{3})/gi, (escapes, half?: string) =>
    half
      ? String.fromCharCode(Number.parseInt(half, 16))
      : Buffer.from(escapes.replaceAll('%', ''), 'hex').toString(),
  );
}

export function isInside(folder: string, file: string): boolean {
  const way = relative(folder, file);
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
}

/** The way from a folder to a file, with slashes on every system. */
export const slashedPath = (folder: string, file: string): string =>
  relative(folder, file).replaceAll(sep, '/');

/** A document's name without its ending: `order` for `schemas/order.schema.json`. */
export const stemOf = (file: string): string =>
  basename(file).replace(/(\.schema)?\.(json|ya?ml)$/i, '');
