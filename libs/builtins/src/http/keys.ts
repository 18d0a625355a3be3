import { BUILTIN_LIMITS } from '#libs/contracts';
import {
  atMostOne,
  count,
  duration,
  filledList,
  Key,
  type Kind,
  nested,
  oneOf,
  Satisfies,
  url,
  verbatim,
} from '#libs/file-keys';
import { headers } from '../shared-keys';

const METHODS = ['get', 'head', 'post', 'put', 'patch', 'delete'];
const method: Kind = { ...oneOf(METHODS), schema: { enum: METHODS.flatMap((word) => [word, word.toUpperCase()]) } };

const json: Kind = {
  schema: {},
  read: (value) => value,
  rules: [
    Satisfies<unknown>(
      (value) => JSON.stringify(value).length <= BUILTIN_LIMITS.requestBodyChars,
      `It is longer than ${BUILTIN_LIMITS.requestBodyChars} characters.`,
      'Shorten it.',
    ),
  ],
};

export class HttpSettings {
  @Key(url(), 'What to call.', 'Add one, such as "url: https://example.org/refresh".')
  url!: string;

  @Key(method, "The request's method. Default: POST with a body, else GET.")
  method?: string;

  @Key(headers, 'Request headers.')
  headers?: Record<string, string>;

  @Key(verbatim(BUILTIN_LIMITS.requestBodyChars), 'Text to send.')
  body?: string;

  @Key(json, 'A value to send as JSON.')
  json?: unknown;

  @Key(filledList(50, count(200, 599), 'Name a status, such as 200.'), 'The statuses that pass. Default: any 2xx.')
  expect_status?: number[];

  @Key(duration(1), 'How long the call may take.')
  timeout = 30;
}

export const keys: Kind = nested(HttpSettings, (settings, place, body) => {
  atMostOne(['body', 'json'], body, place);
  if (
    (settings.method === 'get' || settings.method === 'head') &&
    (settings.body !== undefined || settings.json !== undefined)
  )
    place.at('method').refuse('This method sends no body.', 'Use POST, PUT or PATCH, or remove the body.');
});
