export type PlaceholderAdaptersVitestReceiverPublic = never;
