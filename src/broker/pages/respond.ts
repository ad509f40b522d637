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
    // An answer kept by a cache could go on saying yes.
    'cache-control': 'private, no-cache',
  };
  return new Response(body.toString(), { status, headers });
}
