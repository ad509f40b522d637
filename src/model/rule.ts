/** What a receiver asks of a message beyond its shape. */
export interface Rule {
  /** In CEL. `self` is the message, and in a reply `request` is the call that it answers. */
  rule: string;
  /** The receiver's own words for a message that breaks it. */
  message?: string;
  fix?: string;
}

/** Advice for a receiver whose own code leaves a route undecided. */
export const RATHER_A_RULE =
  "A refinement that is written as a rule travels in the pact: rules: ['self.end > self.start'].";

/** What an agent asks of the messages of a conversation together. A type may be a glob. */
export interface ConversationRule {
  each: string | readonly string[];
  /** Each must be followed by one of these. */
  then?: string | readonly string[];
  /** How soon it must follow, such as `5m`. */
  within?: string;
  /** Each must come after one of these. */
  after?: string | readonly string[];
  atMost?: number;
  /** Pointers to values that an earlier message to the sender must have held. */
  grounded?: readonly string[];
  /** Which messages belong together: pointers into both bodies, and `conversation`, the default. */
  by?: string | readonly string[];
}
