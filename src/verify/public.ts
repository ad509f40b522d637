export type PlaceholderVerifyPublic = never;
