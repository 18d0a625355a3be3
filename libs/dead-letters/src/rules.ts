import { DEFAULT_DEAD_LETTER_RULES, type DeadLetterRules, type Read } from '#libs/contracts';
import { readSettings } from '#libs/runs';

export function readRules(read: Read): DeadLetterRules {
  return readSettings(read).dead_letters ?? DEFAULT_DEAD_LETTER_RULES;
}
