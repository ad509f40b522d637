import { once } from './eventually.ts';
import { loadStringify } from './on-demand.cjs';

const library = once(loadStringify);

/** JSON with sorted keys. Without `indent` this is RFC 8785's form, so equal values give equal text. */
export function canonicalJson(value: unknown, indent?: number): string {
  return library().stringify(value, null, indent) ?? 'null';
}

/** The SHA-256 of the canonical form, in hex. */
export function canonicalHash(value: unknown): string {
  // Loaded here, since most runs hash nothing.
  return process.getBuiltinModule('node:crypto').hash('sha256', canonicalJson(value));
}
