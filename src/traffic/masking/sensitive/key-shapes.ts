import { endOf, type DetectionRule, WORD_START } from './rule.ts';

/** Keys are random, which tells them from names such as `sk-learn-compatible-estimators`. */
const RANDOM = String.raw`(?=[\w-]{0,64}[A-Z\d])`;
const MIXED = String.raw`(?=[\w-]{0,40}[A-Z])(?=[\w-]{0,40}[a-z])(?=[\w-]{0,40}\d)`;

/** Credentials that their issuers made recognisable: the plain prefixes, and what follows them. */
const SHAPES: [issuers: string, prefixes: string, rest: string][] = [
  [
    'OpenAI, Anthropic, OpenRouter, DeepSeek, Langfuse, ElevenLabs, Stripe, Clerk',
    'sk-|sk_|rk_',
    String.raw`(?:${RANDOM}|(?=(?:ant|proj|live|test)[-_]))[\w-]{16,}`,
  ],
  ['Perplexity, xAI, Cerebras, Groq', 'pplx-|xai-|csk-|gsk_', String.raw`[A-Za-z\d]{20,}`],
  ['Hugging Face, Replicate, Fireworks', 'hf_|api_org_|r8_|fw_', String.raw`[A-Za-z\d]{20,}`],
  ['Tavily', 'tvly-', String.raw`(?:[a-z]{3,4}-)?[A-Za-z\d]{16}[\w-]*`],
  ['LangSmith', 'lsv2_pt_|lsv2_sk_|ls__', String.raw`[A-Za-z\d]{16}\w*`],
  ['Pinecone, Together, NVIDIA', 'pcsk_|pckey_|tgp_v1_|nvapi-', String.raw`${RANDOM}[\w-]{20,}`],
  ['Jina, E2B, Apify', 'jina_|e2b_|apify_api_', String.raw`[A-Za-z\d]{24}[\w-]*`],
  ['Weights & Biases', 'wandb_v1_', String.raw`\w{24,}`],
  ['Voyage, LlamaCloud', 'pa-|llx-', String.raw`${MIXED}[\w-]{40,}`],
  ['Firecrawl, Mailgun, Databricks', 'fc-|key-|dapi', String.raw`[\da-f]{32}(?:-\d)?\b`],
  ['AWS', 'AKIA|ASIA', String.raw`[A-Z\d]{16}\b`],
  ['Amazon Bedrock', 'ABSK|bedrock-api-key-', String.raw`[A-Za-z\d+/]{60,}=*`],
  ['Google', 'AIza|GOCSPX-', String.raw`[\w-]{16,}`],
  ['Google OAuth', 'ya29.|1//0|AQ.Ab', String.raw`[\w.-]{19,}[\w-]`],
  ['Alibaba Cloud', 'LTAI', String.raw`[A-Za-z\d]{12,20}\b`],
  ['DigitalOcean', 'dop_v1_|doo_v1_|dor_v1_', String.raw`[A-Za-z\d]{32,}`],
  ['GitHub', 'ghp_|gho_|ghu_|ghs_|ghr_|github_pat_', String.raw`\w{20,}`],
  ['GitLab', 'glpat-|glrt-|gldt-|glptt-|gloas-', String.raw`[\w-]{16,}(?:\.\w+){0,2}`],
  ['npm, RubyGems', 'npm_|rubygems_', String.raw`[A-Za-z\d]{24,}`],
  ['PyPI, Docker', 'pypi-Ag|dckr_pat_|dckr_oat_', String.raw`[\w-]{20,}`],
  ['Slack', 'xoxa-|xoxb-|xoxc-|xoxe-|xoxp-|xoxr-|xoxs-|xapp-', String.raw`[\w-]{10,}`],
  ['SendGrid', 'SG.', String.raw`[\w-]{16,64}\.[\w-]{16,}`],
  ['Brevo', 'xkeysib-|xsmtpsib-', String.raw`[\w-]{32,}`],
  ['Resend', 're_', String.raw`${MIXED}[A-Za-z\d]{8}_[A-Za-z\d]{24}\b`],
  ['Twilio', 'SK0|SKa|SKb|SKc|SKd|SKe|SKf', String.raw`[\da-f]{31}\b`],
  ['Stripe and Svix webhooks', 'whsec_', String.raw`[A-Za-z\d+/]{24,}=*`],
  ['Square', 'sq0atp-|sq0csp-', String.raw`[\w-]{22,}`],
  ['Shopify', 'shpat_|shpca_|shppa_|shpss_', String.raw`[A-Za-z\d]{32,}`],
  ['Supabase, Neon, Netlify', 'sbp_|napi_|nfp_', String.raw`[A-Za-z\d]{32,}`],
  ['Supabase, PlanetScale', 'sb_secret_|pscale_tkn_|pscale_pw_', String.raw`[\w-]{20,}`],
  ['Vercel, PostHog, Render', 'vcp_|vck_|phx_|rnd_', String.raw`[A-Za-z\d]{24,}`],
  ['Notion, Linear', 'ntn_|secret_|lin_api_', String.raw`${RANDOM}[A-Za-z\d]{36,}`],
  ['Atlassian, Figma, Postman', 'ATATT3|figd_|PMAK-', String.raw`[\w=-]{32,}`],
  ['Airtable', 'pat', String.raw`[A-Za-z\d]{14}\.[\da-f]{64}`],
  ['HubSpot', 'pat-na0-|pat-eu0-', String.raw`[\da-f-]{36}`],
  ['Sentry, Grafana', 'sntrys_|sntryu_|glsa_|glc_', String.raw`${RANDOM}[\w+/=]{32,}`],
  ['New Relic', 'NRAK-', String.raw`[A-Z\d]{27}`],
  ['Vault, Tailscale', 'hvs.|hvb.|tskey-', String.raw`${RANDOM}[\w-]{24,}`],
  ['Doppler', 'dp.pt.|dp.st.|dp.sa.', String.raw`(?:[\w-]{1,35}\.)?[A-Za-z\d]{40,}`],
  ['1Password, age', 'ops_eyJ|AGE-SECRET-KEY-', String.raw`[\w+/=-]{40,}`],
  ['JSON Web Tokens', 'eyJ', String.raw`(?<![\w-]{64}eyJ)[\w-]{8,}\.[\w-]{2,}\.(?:[\w.-]*[\w-])?`],
];

/** Shapes that are told by something in their middle or by their layout. */
const OTHER_SHAPES: [issuers: string, signs: string, pattern: RegExp][] = [
  ['PEM', '---', /(-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY[^]*?(?:-----END [A-Z\d ]{0,40}-----|$))/dy],
  [
    'PEM, with its start cut off',
    '---',
    /(?=-----END [A-Z\d ]{0,20}PRIVATE KEY)(?<=([A-Za-z\d+/=\r\n]{40,4000}))-----END [A-Z\d ]{0,40}-----/dy,
  ],
  ['Telegram', ':AA', /(?=:AA[\w-]{32})(?<=(?<!\d)(\d{8,10})):AA[\w-]+/dy],
  ['Microsoft Entra', 'Q~', /(?=Q~)(?<=(?<![\w~.])([\w~.-]{3}\d))Q~[\w~.-]{31,34}/dy],
  ['Mailchimp', '-us', /(?=-us\d)(?<=\b([\da-f]{32}))-us\d{1,2}\b/dy],
  ['Discord', 'MTA|MTE|MTI|MTM|MTQ', /\b(M[\w-]{23,25}\.[\w-]{6}\.[\w-]{27,38})(?![\w-])/dy],
];

/** Manuals write `sk-xxxxxxxx` and `sk-your-api-key-here`. */
const PLACEHOLDER = /^[\w.-]{0,16}?(?:[-_.]your[-_][a-z_-]{3,30}|x{12,64})$/i;

function readKey(match: RegExpExecArray): ReturnType<DetectionRule['read']> {
  if (PLACEHOLDER.test(match[0])) return [];
  return [{ start: match.indices?.[1]?.[0] ?? match.index, end: endOf(match), kind: 'secret' }];
}

const patternOf = (prefixes: string): string =>
  prefixes.replaceAll('.', '\\.').replaceAll('0', '\\d');

/** V8 keeps a stack entry for each turn of `x{16,}` and overflows on megabytes, but not of `x*`. */
const uncounted = (pattern: string): string =>
  pattern.replace(/(\[[^\]]+\]|\\w)\{(\d+),\}/g, '$1{$2}$1*');

export const KEY_SHAPES: DetectionRule[] = [
  ...SHAPES.map(([, signs, rest]) => ({
    signs,
    pattern: new RegExp(
      `(?=${patternOf(signs)})${WORD_START}(?:${patternOf(signs)})${uncounted(rest)}`,
      'y',
    ),
    read: readKey,
  })),
  ...OTHER_SHAPES.map(([, signs, pattern]) => ({ signs, pattern, read: readKey })),
];
