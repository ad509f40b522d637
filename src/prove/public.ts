export type PlaceholderProvePublic = never;
