import type { Json, JsonObject } from '../../../support/json.ts';
import { childPointer } from '../../../support/pointer.ts';
import { didYouMean } from '../../../support/resemblance.ts';
import { listAt, objectAt } from '../../../support/shape.ts';
import type { Documents } from './documents.ts';
import type { Notes } from './notes.ts';
import type { AuthScheme } from './types.ts';

export const authorization = (prefix: string): AuthScheme => ({
  in: 'header',
  name: 'authorization',
  prefix: prefix.charAt(0).toUpperCase() + prefix.slice(1).toLowerCase(),
});

function toScheme({ type, scheme, name, in: place }: JsonObject): AuthScheme | undefined {
  if (type === 'oauth2' || type === 'openIdConnect') return authorization('Bearer');
  if (type === 'http' && typeof scheme === 'string') return authorization(scheme);
  if (type === 'mutualTLS') return { in: 'tls', name: 'certificate' };
  if (type !== 'apiKey' || typeof name !== 'string') return undefined;
  if (place === 'header') return { in: place, name: name.toLowerCase() };
  return place === 'query' || place === 'cookie' ? { in: place, name } : undefined;
}

export function readSchemes(
  declared: JsonObject,
  documents: Documents,
  notes: Notes,
): Record<string, AuthScheme> {
  const schemes = Object.entries(declared).flatMap(([name, value]): [string, AuthScheme][] => {
    const found = documents.dereference(value, childPointer('/components/securitySchemes', name));
    const scheme = found && toScheme(objectAt(found.value, found.at));
    if (found && !scheme) {
      const fix = 'Give a type: http with a scheme, apiKey with name and in, or oauth2.';
      notes.fault('incomplete-auth', found.at, 'does not say where the credential goes.', fix);
    }
    return scheme ? [[name, scheme]] : [];
  });
  return Object.fromEntries(schemes);
}

export function readSecurity(
  security: Json | undefined,
  at: string,
  declared: JsonObject,
  notes: Notes,
): string[][] | undefined {
  if (security === undefined) return undefined;
  return listAt(security, at).map((alternative, index) => {
    const names = Object.keys(objectAt(alternative, `${at}/${index}`));
    for (const name of names.filter((each) => !Object.hasOwn(declared, each))) {
      const fix = `Declare it under components.securitySchemes.${didYouMean(name, Object.keys(declared))}`;
      const place = childPointer(`${at}/${index}`, name);
      notes.fault('undeclared-auth', place, 'is not a declared security scheme.', fix);
    }
    return names.toSorted();
  });
}
