// Loaded before the load tool, which knows no credentials. It then writes as a team.
const { ADMINISTRATOR_TOKEN, TEAM_TOKEN } = process.env;
const plainFetch = globalThis.fetch;

globalThis.fetch = (url, options) => {
  const token = url.pathname === '/environments' ? ADMINISTRATOR_TOKEN : TEAM_TOKEN;
  const headers = new Headers(options.headers);
  headers.set('authorization', `Bearer ${token}`);
  return plainFetch(url, { ...options, headers });
};
