import { atRoot, type Finding } from '../../model/finding.ts';
import { firstSyntaxFault } from '../../support/files/json-faults.ts';
import { type Fault, fault } from './fault.ts';

/** The patterns that the prover shares, to tell apart the strings that may be failed JSON. */
export const MAY_HOLD_JSON = '[\\[{]|<(think|reason|thought)';
export const IS_PROSE = '\\S\\s+\\S';

const THINKING = /<(\/?)(think|thinking|reasoning|thought)>/g;
/** An object or a list that starts the text, or plainly starts in it. `[1]` in a sentence is none. */
const JSON_START =
  /(?<=^\s{0,64}|```[a-z\d]{0,10}\s{0,64})(?:\{|\[(?=\s*(?:$|[-\d"'“[\]{]|true|false|null|True|False|None)))|(?:\[\s*)?\{\s*["'“]|\[\s*"|(?<=\s)\{\}/;

const ONLY_JSON = 'Send one JSON value, with nothing before or after it.';
const invalid = (message: string, fix: string): Fault => fault('invalid-json', message, fix);

const CUT_OFF_FIX = "Raise the model's limit of output tokens, or ask for a shorter answer.";
const CUT_OFF = invalid('is cut off before the end of its JSON.', CUT_OFF_FIX);
const FENCED = fault(
  'fenced-json',
  'is JSON inside a Markdown code fence.',
  'Remove the code fence and parse the JSON inside it before sending it.',
);
const PROSE = invalid(
  'is prose or other text, not JSON.',
  `${ONLY_JSON} The model may have refused, or answered in words.`,
);

function thinkingFault(before: string, text: string): Fault | undefined {
  const [first] = before.matchAll(THINKING);
  if (!first) return undefined;
  const [, slash, name] = first;
  if (!slash && !text.includes(`</${name}>`)) {
    return invalid(`is cut off inside a <${name}> block, before its JSON.`, CUT_OFF_FIX);
  }
  const fix = `Remove the model's reasoning, up to and including </${name}>, before parsing it.`;
  return invalid(`has a <${name}> block of reasoning, which is not JSON.`, fix);
}

function surroundingFault(outside: string, side: 'before' | 'after'): Fault {
  if (outside.includes('```')) return FENCED;
  if (/^\s*<[^\s<>]+>\s*$/.test(outside)) {
    return invalid('has a tag, such as <tool_call>, around its JSON.', `Remove it. ${ONLY_JSON}`);
  }
  if (side === 'after' && /^\s*,?\s*[[{]/.test(outside)) {
    return invalid('holds more than one JSON value.', `${ONLY_JSON} Put several in a list.`);
  }
  if (side === 'after' && /^[\s\]}]+$/.test(outside)) {
    return invalid('closes more brackets than it opens.', ONLY_JSON);
  }
  return invalid(
    `has prose or other text ${side} its JSON.`,
    `Remove that text, and write any logs to standard error. ${ONLY_JSON}`,
  );
}

/** Why a text that does not parse is not JSON. Undefined if nothing in it looks meant as JSON. */
export function failedJsonFault(text: string): Fault | undefined {
  const start = text.search(JSON_START);
  const before = start === -1 ? text : text.slice(0, start);
  const thinking = thinkingFault(before, text);
  if (thinking || start === -1) return thinking;
  const syntax = firstSyntaxFault(text.slice(before.trim() === '' ? 0 : start).trimEnd());
  if (syntax?.isCutOff && text.split('```', 3).length < 3) return CUT_OFF;
  if (before.trim() !== '') return surroundingFault(before, 'before');
  if (syntax?.isCutOff) return CUT_OFF;
  if (syntax?.isAfterEnd) {
    const after = text.slice(syntax.offset);
    return thinkingFault(after, text) ?? surroundingFault(after, 'after');
  }
  return invalid(
    syntax ? `is not valid JSON: ${syntax.cause}.` : 'is not valid JSON.',
    "Write it with a JSON serialiser, such as json.dumps, or use the model's structured output.",
  );
}

/** The same for the text of a whole message, which is meant as JSON whatever it looks like. */
export function unparsedMessageFault(text: string): Fault {
  if (text.trim() === '') return invalid('is empty.', ONLY_JSON);
  const found = failedJsonFault(text);
  if (found) return found;
  return /^\s*"/.test(text) && firstSyntaxFault(text.trimEnd())?.isCutOff ? CUT_OFF : PROSE;
}

export function unparsedMessage(text: string): Finding {
  const { code, message, fix } = unparsedMessageFault(text);
  return atRoot(code, message, fix);
}
