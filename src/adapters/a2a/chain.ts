import { asName, asObject } from '../../protocols/fields.ts';

// A message's metadata crosses every binding and both versions, which a header does not.
const KEY = 'agent-pact-chain';

/** The request, with a harness's chain of peer calls in its message. */
export function withChain<Request extends { message?: object | undefined }>(
  request: Request,
  chain: string,
): Request {
  const metadata = { ...asObject(asObject(request.message).metadata), [KEY]: chain };
  return { ...request, message: { ...request.message, metadata } };
}

/** The chain that an executor's request came with, for `harness.call`. */
export function chainOf({ userMessage }: { userMessage: object }): string {
  return asName(asObject(asObject(userMessage).metadata)[KEY]) ?? '';
}
