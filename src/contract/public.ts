export type PlaceholderContractPublic = never;
