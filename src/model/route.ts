/** Who sends which type of message to whom. */
export interface Route {
  from: string;
  to: string;
  type: string;
}

/** Traces call the person `user`. A person has no version, so no test can verify one. */
export const involvesUser = ({ from, to }: Route): boolean => from === 'user' || to === 'user';

/** The type of the reply to a call of this type. */
export function resultType(type: string): string {
  return `${type}.result`;
}

/** The type of a call's reply. An HTTP error reply has a type for each status: `T.error.404`. */
export function replyType(type: string, status = 200): string {
  return status < 400 ? resultType(type) : `${type}.error.${status}`;
}

/** The one key under which anything is kept for a route. Names may hold any character, or be left open. */
export function routeKey({ from, to, type }: Partial<Route> & { type: string }): string {
  return JSON.stringify([from, to, type]);
}

export function routeOfKey(key: string): Route {
  const [from, to, type] = JSON.parse(key) as [string, string, string];
  return { from, to, type };
}

/** The key of all routes from one agent to another, and so of the pact between the two. */
export const pairKey = (from: string, to: string): string => routeKey({ from, to, type: '' });

const REPLY = /\.(?:result|error(?:\.\d{1,6})?)$/;

/** The route of the request, if `route` is that of a reply. */
export function requestOf<Reply extends Partial<Route> & { type: string }>({
  from,
  to,
  type,
}: Reply): { from: Reply['to']; to: Reply['from']; type: string } | undefined {
  return REPLY.test(type) ? { from: to, to: from, type: type.replace(REPLY, '') } : undefined;
}

/** The route of the results of the calls on `route`. */
export const resultRouteOf = ({ from, to, type }: Route): Route => ({
  from: to,
  to: from,
  type: resultType(type),
});

/** Frameworks name the tool that passes a conversation to another agent in one of these ways. */
export const isHandoffType = (type: string): boolean =>
  /hand[-_]?o(?:ff|ver)|^(?:transfer|delegate)_(?:back_)?to_/i.test(type);
