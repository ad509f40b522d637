import { readDocument } from '../../../support/files/read-document.ts';
import { within } from '../../../support/input-error.ts';
import { isObject, type Json, type JsonObject } from '../../../support/json.ts';
import { listAt, nameAt, objectAt } from '../../../support/shape.ts';
import { refuseUnknownOptions } from '../../../support/options.ts';
import type { Api } from '../reference/read-reference.ts';
import { SEED_SCHEME } from '../reference/seed.ts';

/** A call to make: `GET /pets/1?full=true`, or its parts. */
export type Probe =
  | string
  | {
      /** A method and a path. Give this or `operation`. */
      request?: string;
      operation?: string;
      /** Values of parameters, by name. */
      params?: JsonObject;
      /** `${NAME}` in a value is read from the environment. */
      headers?: Record<string, string>;
      body?: Json;
      /** The status to expect. By default any 2xx. */
      status?: number;
    };

export interface ProbeOptions {
  /** The calls to make, or a file that lists them. */
  probes?: string | readonly Probe[] | undefined;
  /** Calls to make after those. */
  moreProbes?: readonly Probe[] | undefined;
  /** Where to send them. By default the document's first server. */
  baseUrl?: string | undefined;
  /** For each security scheme, the environment variable that holds its credential. */
  auth?: Readonly<Record<string, string>> | undefined;
  /** Methods that may be sent besides GET, HEAD and OPTIONS. */
  allowMethods?: readonly string[] | undefined;
  /** Milliseconds for each probe. */
  timeout?: number | undefined;
}

export interface ProbeList {
  probes: unknown[];
  baseUrl: string | undefined;
  auth: Record<string, string>;
}

function fromFile(document: Json): ProbeList {
  const root = Array.isArray(document) ? { probes: document } : objectAt(document, 'its root');
  refuseUnknownOptions('a list of probes', root, ['baseUrl', 'auth', 'probes']);
  return {
    probes: listAt(root.probes, '/probes'),
    baseUrl: root.baseUrl === undefined ? undefined : nameAt(root.baseUrl, '/baseUrl'),
    auth: objectAt(root.auth, '/auth') as Record<string, string>,
  };
}

/** The probes of the seed, the file and the options. An OpenAPI document, being another's, lists none. */
export async function readProbes({ seed }: Api, options: ProbeOptions): Promise<ProbeList> {
  const { probes = [], moreProbes = [], baseUrl, auth } = options;
  const document = typeof probes === 'string' ? await readDocument(probes) : probes;
  const listed = within(typeof probes === 'string' ? probes : 'probes', () =>
    fromFile(document as Json),
  );
  const variable = isObject(seed?.auth) ? seed.auth.env : undefined;
  return {
    probes: [...listAt(seed?.probes, '/probes'), ...listed.probes, ...moreProbes],
    baseUrl: baseUrl ?? listed.baseUrl,
    auth: {
      ...(variable !== undefined && { [SEED_SCHEME]: nameAt(variable, '/auth/env') }),
      ...listed.auth,
      ...auth,
    },
  };
}
