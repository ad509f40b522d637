import { html } from 'hono/html';
import { type Markup, shorten, type Tone } from './parts.ts';

const COLOURS: Record<Tone, string> = {
  yes: '#1a7f45',
  no: '#c62839',
  unknown: '#946200',
  none: '#667085',
};
const PADDING = 7;

/** An estimate for 11-pixel Verdana. The text is then fitted to it, whatever the font. */
function widthOf(text: string): number {
  let width = 0;
  for (const character of text) {
    if (/[ .,:;'|!()/fijlrtI-]/.test(character)) width += 4;
    else if (/[mwMW@%\u2e80-\u{10ffff}]/u.test(character)) width += 10.5;
    else width += /[A-Z]/.test(character) ? 7.6 : 6.6;
  }
  return Math.ceil(width);
}

export function drawBadge(fullLabel: string, message: string, tone: Tone): Markup {
  // XML cannot hold these two characters even when they are escaped.
  const label = shorten(fullLabel.replace(/[\ufffe\uffff]/g, '\ufffd'), 80);
  const left = widthOf(label) + 2 * PADDING;
  const width = left + widthOf(message) + 2 * PADDING;
  const text = (words: string, x: number): Markup =>
    html`<text
      x="${x + PADDING}"
      y="14"
      textLength="${widthOf(words)}"
      lengthAdjust="spacingAndGlyphs"
      >${words}</text
    >`;
  return html`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="20" role="img">
    <title>${label}: ${message}</title>
    <clipPath id="round"><rect width="${width}" height="20" rx="4" /></clipPath>
    <g clip-path="url(#round)">
      <rect width="${width}" height="20" fill="${COLOURS[tone]}" />
      <rect width="${left}" height="20" fill="#3d4452" />
    </g>
    <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
      ${text(label, 0)}${text(message, left)}
    </g>
  </svg>`;
}
