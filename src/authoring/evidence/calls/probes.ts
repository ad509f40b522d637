import { parseJson } from '../../../support/files/read-document.ts';
import { type HttpReply, isSuccess } from '../../../support/http/client.ts';
import { within } from '../../../support/input-error.ts';
import { isJsonType } from '../../../support/json.ts';
import { refuseUnknown, wholeNumber } from '../../../support/options.ts';
import { type Fault, fault } from '../../../schema/diagnosis/fault.ts';
import { SenderFault } from '../../../checks/verify/senders/sender.ts';
import type { Api } from '../reference/read-reference.ts';
import { bareMediaType, type Content, METHODS, SAFE_METHODS } from '../reference/types.ts';
import { type ApiCall, type CallTally, responseKey } from '../tally/call-tally.ts';
import { MEND } from '../tally/compare-body.ts';
import { Credentials } from './credentials.ts';
import { type PlannedProbe, planProbe } from './plan-probe.ts';
import type { ProbeList, ProbeOptions } from './read-probes.ts';
import type { Router } from './router.ts';
import { send } from './send.ts';

const DEFAULT_TIMEOUT_MS = 10_000;
const MAX_TIMEOUT_MS = 3_600_000;

/** Never quotes the reply, which is production data. */
function statusFault(
  { operation, status: expected }: PlannedProbe,
  { status }: HttpReply,
  credentials: Credentials,
): Fault | undefined {
  if (expected === undefined ? isSuccess(status) : status === expected) return undefined;
  const variables = credentials.variablesFor(operation);
  if (status === 401 && variables.length === 0) {
    const message = 'answered with 401, but is documented without credentials.';
    return fault('auth-disagrees', message, 'Document the security scheme that it needs.');
  }
  const fix =
    (status === 401 || status === 403) && variables.length > 0
      ? `Put a valid credential in the environment variable ${variables.join(' and ')}.`
      : `Check its path, method and parameters in the document and the probe, or expect status: ${status}.`;
  return fault('probe-failed', `answered with ${status}, not ${expected ?? '2xx'}.`, fix);
}

/** The reply's JSON, if it has any, or how it departs from the documented media types. */
function readReply(
  { mediaTypes }: Content,
  { headers, bytes }: HttpReply,
): { body?: unknown } | Fault {
  const mediaType = bareMediaType(headers['content-type'] ?? '');
  const disagrees = (what: string): Fault =>
    fault(
      'media-type-disagrees',
      `is ${what}, but is documented as ${mediaTypes.join(' or ') || 'empty'}.`,
      MEND,
    );
  const covers = (documented: string): boolean =>
    documented === mediaType ||
    (documented.endsWith('*') && mediaType.startsWith(documented.replace(/(^\*\/)?\*$/, ''))) ||
    (isJsonType(documented) && isJsonType(mediaType));
  if (bytes.length === 0) {
    return mediaTypes.length > 0 && mediaTypes.every(isJsonType) ? disagrees('empty') : {};
  }
  if (!mediaTypes.some(covers) && (mediaTypes.length > 0 || !isJsonType(mediaType))) {
    return disagrees(/^[\w.+-]+\/[\w.+-]+$/.test(mediaType) ? mediaType : 'of no media type');
  }
  try {
    return isJsonType(mediaType) ? { body: parseJson(new TextDecoder().decode(bytes)) } : {};
  } catch {
    return disagrees('not readable as JSON');
  }
}

function addReply(
  probe: PlannedProbe,
  reply: HttpReply,
  call: ApiCall,
  callTally: CallTally,
): void {
  const { operation } = probe;
  const { status } = reply;
  const key = responseKey(operation, status);
  const content = key === undefined ? undefined : operation.responses[key];
  const hasNoBody = operation.method === 'HEAD' || status === 204 || status === 304;
  const read = content && !hasNoBody ? readReply(content, reply) : {};
  if (!content) {
    const documented = Object.keys(operation.responses).join(', ') || 'no status';
    const message = `answered with ${status}, but is documented with ${documented}.`;
    callTally.reportCall(call, fault('undocumented-status', message, `Document ${status}.`));
  }
  const needsCredentials =
    operation.auth?.length && operation.auth.every(({ length }) => length > 0);
  if (needsCredentials && probe.isAnonymous && status < 300) {
    const message = 'succeeded without the credentials that it is documented to need.';
    const found = fault('auth-disagrees', message, 'Document them as optional, or mend the API.');
    callTally.reportCall(call, found, { severity: 'warning' });
  }
  if ('code' in read) callTally.reportCall(call, read, { part: `response ${key}` });
  callTally.add({ ...call, status, response: 'body' in read ? { body: read.body } : undefined });
}

/** Makes the listed calls, one after another, once all of them are known to be allowed. */
export async function addProbes(
  { reference, isNarrowed }: Api,
  router: Router,
  callTally: CallTally,
  { probes, baseUrl, auth }: ProbeList,
  { allowMethods = [], timeout = DEFAULT_TIMEOUT_MS }: ProbeOptions,
): Promise<void> {
  const methods = [...SAFE_METHODS, ...allowMethods.map((method) => method.toUpperCase())];
  refuseUnknown('method', methods, METHODS);
  wholeNumber('The timeout in milliseconds', timeout, 1, MAX_TIMEOUT_MS);
  const credentials = new Credentials(reference, auth);
  const planning = { reference, router, credentials, baseUrl, methods };
  const planned = probes.map((probe, i) =>
    within(`probe ${i + 1}`, () => planProbe(probe, planning)),
  );
  callTally.secrets.push(...credentials.secrets);

  for (const [index, probe] of planned.entries()) {
    const source = `probe ${index + 1}`;
    if (!probe) {
      const fix = `Correct the probe, or ${isNarrowed ? 'add its operation to --only' : 'document it'}.`;
      const message = `has no operation for ${source}, which was not sent.`;
      callTally.report(fault('undocumented-operation', message, fix), { source });
      continue;
    }
    const { operation, parameters, body } = probe;
    const call = { operation, source, parameters, request: body === undefined ? null : { body } };
    try {
      const reply = await send(probe.outgoing, probe.status, timeout);
      const failure = statusFault(probe, reply, credentials);
      if (failure) callTally.reportCall(call, failure);
      else addReply(probe, reply, call, callTally);
    } catch (error) {
      if (!(error instanceof SenderFault)) throw error;
      const message = `failed: ${error.message.replace(/\.?$/, '.')}`;
      callTally.reportCall(
        call,
        fault('probe-failed', message, 'Check the server and the base URL.'),
      );
    }
  }
}
