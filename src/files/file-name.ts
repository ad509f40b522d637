const percentEncode = (character: string): string =>
  Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');

/**
 * An agent's or a type's name as one part of a path. It cannot leave its folder, and two names
 * never give the same part: what a file system would read as something else is percent-encoded.
 */
export function toFileName(name: string): string {
  return name.replace(/[^\p{L}\p{M}\p{N} ._@+-]|^[. ]|[. ]$/gu, percentEncode);
}

export function fromFileName(fileName: string): string {
  return fileName.replace(/(?:%[\dA-F]{2})+/gi, (escapes) =>
    Buffer.from(escapes.replaceAll('%', ''), 'hex').toString(),
  );
}
