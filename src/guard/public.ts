export type PlaceholderGuardPublic = never;
