import { IsNotIn } from 'class-validator';
import { channelKeys } from '#libs/channels';
import { CHANNEL_TYPES, OWNER_MAIL, type Channel } from '#libs/contracts';
import {
  checkerOf,
  isMap,
  type Kind,
  OneLine,
  oneOf,
  readSection,
  Satisfies,
  says,
  schemaOf,
  text,
  withRules,
} from '#libs/file-keys';

export const CHANNEL_NAME_CHARS = 100;

const checkType = checkerOf(oneOf(CHANNEL_TYPES));

export const channel: Kind = {
  schema: { anyOf: CHANNEL_TYPES.map(channelKeys).map(schemaOf) },
  rules: [],
  // The type decides which keys there are, so without it the rest cannot be judged.
  read(value, place) {
    if (!isMap(value)) {
      place.refuse('It must be a map.', 'Indent its keys below it, starting with type.');
    } else if (value.type === undefined) {
      place.at('type').refuse('It is missing.', `Add "type:" with one of ${CHANNEL_TYPES.join(', ')}.`);
    } else {
      const type = checkType(value.type, place.at('type')) as Channel['type'] | undefined;
      if (type) return readSection(channelKeys(type), value, place);
    }
    return undefined;
  },
};

export const channelName = withRules(
  text(CHANNEL_NAME_CHARS),
  OneLine,
  Satisfies((name) => name === name.trim(), 'The name starts or ends with a space.', 'Remove the space.'),
  IsNotIn(['__proto__', OWNER_MAIL], says('Midwatch keeps this name for itself.', 'Choose another name.')),
);
