/** No schema says exactly what the matching rules say. The message completes "because…". */
export class NotLiftable extends Error {}
