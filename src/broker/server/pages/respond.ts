import { NEVER_STALE } from '../http/context.ts';

// No script runs and nothing comes from elsewhere, so a name that escaped escaping could do nothing.
const POLICY = [
  "default-src 'none'",
  "style-src 'self'",
  "img-src 'self'",
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join('; ');

export function respond(body: string, type: string, status = 200): Response {
  const headers = {
    'content-type': `${type};charset=utf-8`,
    'content-security-policy': POLICY,
    'referrer-policy': 'same-origin',
    // A page may hold samples, which must not stay on a disk.
    'cache-control': type === 'text/html' ? 'no-store' : NEVER_STALE,
  };
  return new Response(body.toString(), { status, headers });
}
