import { isAbsolute, resolve } from 'node:path';
import { IsBoolean, IsIn, IsNotEmpty, IsString, Matches, MaxLength, ValidateBy } from 'class-validator';
import { NAME } from '#libs/contracts';
import { isTimezone, parseDuration } from '#libs/runs';
import { type Kind, says, withRules } from './kind';

const MAX_DURATION_DAYS = 366;
const FLAGS = new Map([
  ...['true', 'yes', 'on'].map((word) => [word, true] as const),
  ...['false', 'no', 'off'].map((word) => [word, false] as const),
]);

/** A rule of Midwatch's own. The rules before it have made sure of the value's type. */
export function Satisfies<Value = string>(
  test: (value: Value) => boolean,
  message: string,
  fix: string,
): PropertyDecorator {
  // class-validator keeps one context for each name, so two rules of a key must not share theirs.
  return ValidateBy({ name: message, validator: { validate: test } }, says(message, fix));
}

/** The same kind, with one more step in reading its text. */
export function tidied(kind: Kind, tidy: (text: string, folder: string | undefined) => string): Kind {
  return {
    ...kind,
    read(written, place) {
      const value = kind.read(written, place);
      return typeof value === 'string' ? tidy(value, place.folder) : value;
    },
  };
}

/** Any text, kept as it is. A number or a boolean is text too. */
export function verbatim(maxLength: number): Kind {
  return {
    schema: { type: ['string', 'number', 'boolean'], maxLength },
    read: (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
    rules: [
      IsString(says('It must be text, not a list or a map.', 'Write one value. Quote it if it starts with [ or {.')),
      MaxLength(maxLength, says(`It is longer than ${maxLength} characters.`, 'Shorten it.')),
      Satisfies(
        (value) => !value.includes('\0') && value.isWellFormed(),
        'It holds a NUL or half of a Unicode character.',
        'Remove that character. Single quotes keep a backslash as it is.',
      ),
    ],
  };
}

const NotBlank = Matches(/\S/, says('It is empty.', 'Give it a value, or remove it.'));
export const OneLine = Satisfies(
  (value) => !/\p{Cc}/u.test(value),
  'It holds a line break or another control character.',
  'Write it on one line. An indented line continues the value above it.',
);

export function text(maxLength: number): Kind {
  return withRules(verbatim(maxLength), NotBlank);
}

/** One line of text, which may be empty. */
export function lineOrEmpty(maxLength: number): Kind {
  return withRules(
    tidied(verbatim(maxLength), (value) => value.trim()),
    OneLine,
  );
}

export function line(maxLength: number): Kind {
  return withRules(lineOrEmpty(maxLength), IsNotEmpty(says('It is empty.', 'Give it a value, or remove it.')));
}

function foldedWord(): Kind {
  return tidied(line(1000), (value) => value.toLowerCase());
}

export function name(): Kind {
  const rule = Matches(NAME, says('It is not a valid name.', 'Use 1 to 63 of a-z, 0-9, _ and -, as in ledger-sync.'));
  const kind = withRules(foldedWord(), rule);
  return { ...kind, schema: { ...kind.schema, maxLength: 63, pattern: '^[A-Za-z0-9_-]+$' } };
}

/** One of some words. */
export function oneOf(choices: readonly string[]): Kind {
  const fix = `Use ${choices.length > 1 ? 'one of ' : ''}${choices.join(', ')}.`;
  const kind = withRules(foldedWord(), IsIn(choices, says('It is not one of the choices.', fix)));
  return { ...kind, schema: { enum: choices } };
}

export function flag(): Kind {
  return {
    schema: { type: 'boolean' },
    read: (value) => (typeof value === 'string' ? (FLAGS.get(value.toLowerCase()) ?? value) : value),
    rules: [IsBoolean(says('It is neither true nor false.', 'Write true or false.'))],
  };
}

export function count(minimum: number, maximum: number): Kind {
  return {
    schema: { type: 'integer', minimum, maximum },
    read: (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
    rules: [
      Satisfies<number>(
        (value) => Number.isInteger(value) && value >= minimum && value <= maximum,
        'It is not a whole number in range.',
        `Use a whole number from ${minimum} to ${maximum}.`,
      ),
    ],
  };
}

function secondsIn(text: string): number | undefined {
  const [, milliseconds] = /^\s*(\d{1,12}) ?ms\s*$/.exec(text) ?? [];
  return milliseconds === undefined ? parseDuration(text) : Number(milliseconds) / 1000;
}

/** A duration, as seconds. */
export function duration(minimum: number, maximum: number = MAX_DURATION_DAYS * 86_400): Kind {
  const [shortest, longest] = [minimum, maximum].map((bound) =>
    bound > 0 && bound % 86_400 === 0 ? `${bound / 86_400}d` : `${bound}s`,
  );
  return {
    schema: { type: ['number', 'string'], minimum, maximum, pattern: '^[0-9][0-9. dhmsDHS]*$' },
    read: (value) => (typeof value === 'string' ? (secondsIn(value) ?? value) : value),
    rules: [
      Satisfies<number>(
        Number.isFinite,
        'It is not a duration.',
        'Write 90s, 10m, 3h, 7d, 1h30m or a number of seconds.',
      ),
      Satisfies<number>(
        (seconds) => seconds >= minimum && seconds <= maximum,
        'It is out of range.',
        `Use a duration from ${shortest} to ${longest}.`,
      ),
    ],
  };
}

const MAX_DOLLARS = 1_000_000_000;

/** An amount that is a whole number of micro-dollars. */
export function dollars(): Kind {
  const written = /^\$?(\d+(\.\d*)?|\.\d+)$/;
  return {
    schema: { type: ['number', 'string'], exclusiveMinimum: 0, maximum: MAX_DOLLARS, pattern: written.source },
    read: (value) => (typeof value === 'string' && written.test(value) ? Number(value.replace('$', '')) : value),
    rules: [
      Satisfies<number>(Number.isFinite, 'It is not an amount of dollars.', 'Write it like 12 or 0.75, with no comma.'),
      Satisfies<number>(
        (usd) => usd > 0 && usd <= MAX_DOLLARS,
        'It is out of range.',
        'Use an amount from 0.000001 to a billion. For no limit, remove the key.',
      ),
      Satisfies<number>(
        (usd) => Math.round(usd * 1e6) / 1e6 === usd,
        'It is finer than a millionth of a dollar.',
        'Use at most six decimals.',
      ),
    ],
  };
}

export function timezone(): Kind {
  return withRules(
    line(64),
    Satisfies(isTimezone, 'It is not a time zone.', 'Use a name such as Europe/Berlin, America/New_York or UTC.'),
  );
}

/** A path, made absolute. */
export function path(quoteFolder: (folder: string) => string = (folder) => folder): Kind {
  const unexpanded = /^[~$]/;
  const absolute = (value: string, folder: string | undefined): string =>
    value === '' || unexpanded.test(value) || folder === undefined ? value : resolve(quoteFolder(folder), value);
  return withRules(
    tidied(line(4096), absolute),
    Satisfies((value) => !unexpanded.test(value), 'Neither ~ nor $NAME is expanded in a path.', 'Write the path out.'),
    Satisfies(isAbsolute, 'It is relative, and the runbook has no file for it to start at.', 'Give an absolute path.'),
  );
}

/** A glob, made absolute. The name of the runbook's folder is no pattern, whatever characters it has. */
export function glob(): Kind {
  return path((folder) => folder.replace(/[()[\]{}*?|\\]/g, '\\$&'));
}

export const dottedPath: Kind = withRules(
  text(200),
  Matches(/^[^.]+(\.[^.]+)*$/, says('It is not a path.', 'Write a field, or fields with dots between: order.status.')),
);
