export type PlaceholderAdaptersVitestSenderPublic = never;
