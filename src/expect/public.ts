export type PlaceholderExpectPublic = never;
