/** No schema says exactly what the matching rules say. The message completes "because…". */
export class NotLiftable extends Error {}

export const unliftableRule = (match: string): NotLiftable =>
  new NotLiftable(`no schema says what its ${match} rule says`);
