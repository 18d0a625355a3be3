import type { ErrorCode } from 'yaml';

export type Advice = readonly [message: string, fix: string];

/** A reason to stop reading a document. */
export class YamlFault extends Error {
  constructor(
    readonly offset: number,
    readonly advice: Advice,
    readonly field: string = '',
  ) {
    super(advice[0]);
  }
}

export const SPECIAL_START: Advice = [
  'The value starts with a character that means something else in YAML, such as *, @, ! or &.',
  'Put the value in quotes, as in "*/5 * * * *" or "@daily".',
];

const MISALIGNED: Advice = [
  'The YAML is indented wrongly here, or a value holds ": ".',
  'Line the key up with its neighbours, and put a value that holds ": " in quotes.',
];

const UNCLOSED: Advice = [
  'The YAML lacks a closing quote or bracket, a comma or a colon, on this line or before it.',
  'Close what was opened, and write each line as "key: value". Inside { } or [ ], quote "${NAME}".',
];

export const INVALID: Advice = [
  'This is not valid YAML.',
  'Check the indentation and the quotes. Quote a whole value if it holds punctuation, "${NAME}" too.',
];

// The parser's own messages can quote the source, and with it a secret.
const ADVICE: Partial<Record<ErrorCode, Advice>> = {
  BAD_ALIAS: SPECIAL_START,
  BAD_DQ_ESCAPE: [
    'A backslash in double quotes starts no known escape.',
    'Use single quotes, or double the backslash.',
  ],
  BAD_INDENT: [
    'The YAML is indented wrongly here, or a bracket above is not closed.',
    'Line the key up with its neighbours, and close each { and [.',
  ],
  BAD_SCALAR_START: SPECIAL_START,
  BLOCK_AS_IMPLICIT_KEY: MISALIGNED,
  MISSING_CHAR: UNCLOSED,
  MULTILINE_IMPLICIT_KEY: ['The line is not "key: value".', 'Put a colon and a space after the key.'],
  TAB_AS_INDENT: ['The line is indented with a tab, which YAML forbids.', 'Indent with spaces.'],
  TAG_RESOLVE_FAILED: SPECIAL_START,
};

export function adviceFor(code: ErrorCode, line: string): Advice {
  if (line.includes('\u00A0')) return ['The line has a no-break space, as pasted text can.', 'Type its spaces again.'];
  if (line.startsWith('```')) return ['The line is a Markdown fence, not YAML.', 'Remove the ``` lines.'];
  // An unquoted cron is read as an alias, and fails in many ways.
  return /^\s*\w+:\s+\*/.test(line) ? SPECIAL_START : (ADVICE[code] ?? INVALID);
}
