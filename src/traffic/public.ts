export type PlaceholderTrafficPublic = never;
