import { IsNotIn, Matches } from 'class-validator';
import { VARIABLE_NAME } from '#libs/contracts';
import { type Kind, says } from './kind';

const SET_BY_MIDWATCH = ['RUN_ID', 'ATTEMPT', 'PROMPT_VERSION', 'IDEMPOTENCY_KEY', 'CONTEXT', 'REPORT', 'DRY_RUN'].map(
  (suffix) => `MIDWATCH_${suffix}`,
);

export const variableName: Kind = {
  schema: { type: 'string', pattern: VARIABLE_NAME.source, not: { enum: [...SET_BY_MIDWATCH, '__proto__'] } },
  read: (value) => value,
  rules: [
    Matches(
      VARIABLE_NAME,
      says('It is not a variable name.', 'Use up to 128 letters, digits and _, with no digit first.'),
    ),
    IsNotIn([...SET_BY_MIDWATCH, '__proto__'], says('Midwatch keeps this name for itself.', 'Choose another name.')),
  ],
};
