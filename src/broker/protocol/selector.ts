/** Picks versions of receivers, as Pact's consumer version selectors do. */
export interface Selector {
  consumer?: string;
  mainBranch?: boolean;
  branch?: string | true;
  matchingBranch?: boolean;
  fallbackBranch?: string;
  tag?: string;
  fallbackTag?: string;
  latest?: boolean;
  deployed?: boolean;
  released?: boolean;
  deployedOrReleased?: boolean;
  environment?: string;
}
