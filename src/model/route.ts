/** Who sends which type of message to whom. */
export interface Route {
  from: string;
  to: string;
  type: string;
}

/** The type of the reply to a call of this type. */
export function resultType(type: string): string {
  return `${type}.result`;
}

/** The type of a call's reply. An HTTP error reply has a type for each status: `T.error.404`. */
export function replyType(type: string, status = 200): string {
  return status < 400 ? resultType(type) : `${type}.error.${status}`;
}

export function routeKey({ from, to, type }: Route): string {
  return JSON.stringify([from, to, type]);
}
