import type { HttpCheck, HttpExpectation } from '#libs/contracts';
import {
  anyValue,
  atMostEntries,
  count,
  dottedPath,
  duration,
  filledList,
  headers,
  Key,
  type Kind,
  line,
  mapOf,
  method,
  nested,
  oneOf,
  optional,
  orBare,
  pattern,
  text,
  verbatim,
  withoutRepeats,
} from '#libs/file-keys';
import { refuseSecretHeaders, withoutFormSecrets } from '../no-secrets';
import { CertDays, plainUrl } from '../shared-keys';

class ExpectKeys implements HttpExpectation {
  static readonly mistaken: ReadonlyMap<string, string> = new Map([
    ['text', 'contains'],
    ['body', 'contains'],
    ['pattern', 'matches'],
    ['regex', 'matches'],
    ['latency', 'max_latency'],
  ]);

  @Key(
    withoutRepeats(filledList(100, count(100, 599), 'List some, or remove it.')),
    'The statuses that pass. Default: any 2xx.',
  )
  status?: number[];

  @Key(text(4096), 'Text that the body must contain.')
  contains?: string;

  @Key(pattern(), 'A regular expression that the body must match.')
  matches?: string;

  @Key(
    atMostEntries(50, mapOf(dottedPath, anyValue(), 'db.status: up')),
    'Dotted paths into the body, each with the value that it must have.',
  )
  json?: Record<string, unknown>;

  @Key(atMostEntries(50, headers()), 'Headers, each with text that its value must contain.')
  headers?: Record<string, string>;

  @Key(duration(0.001), 'The longest that the answer may take, such as 500ms.')
  max_latency?: number;

  @CertDays()
  cert_days?: number;
}

const expectation = optional(ExpectKeys, (expect) => {
  if (!expect.headers) return;
  const folded = Object.entries(expect.headers).map(([name, value]) => [name.toLowerCase(), value] as const);
  expect.headers = Object.fromEntries(folded.sort(([a], [b]) => (a < b ? -1 : 1)));
});

class HttpKeys implements HttpCheck {
  static readonly mistaken: ReadonlyMap<string, string> = new Map([['follow_redirects', 'redirects']]);

  @Key(plainUrl, 'What to request.', 'Add the URL to check.')
  url!: string;

  @Key(method(), "The request's method. Default: GET.")
  method?: string;

  @Key(atMostEntries(50, headers()), 'Headers to send. A secret goes under `credential`.')
  headers?: Record<string, string>;

  @Key(withoutFormSecrets(verbatim(16_384)), 'The body to send.')
  body?: string;

  @Key(oneOf(['follow', 'same_origin', 'none']), 'Which redirects are followed. Default: follow.')
  redirects?: HttpCheck['redirects'];

  @Key(line(100), "The name of a credential that the prober holds for this URL's origin.")
  credential?: string;

  @Key(expectation, 'What the answer must be like. Default: any 2xx.')
  expect?: HttpExpectation;
}

export const description = 'A request, and what its answer must be like.';

export const keys: Kind = orBare(
  nested(HttpKeys, ({ url = '', method = 'GET', headers = {}, body, expect = {} }, place) => {
    refuseSecretHeaders(headers, place.at('headers'));
    if (body !== undefined && ['GET', 'HEAD'].includes(method)) {
      place.at('body').refuse('A GET or a HEAD sends no body.', 'Add "method: POST", or remove the body.');
    }
    for (const key of method === 'HEAD' ? (['contains', 'matches', 'json'] as const) : []) {
      if (expect[key] !== undefined) place.at('expect').at(key).refuse('A HEAD gets no body.', 'Use "method: GET".');
    }
    if (expect.cert_days !== undefined && /^http:/i.test(url)) {
      place.at('expect').at('cert_days').refuse('Plain http has no certificate.', 'Check the https URL.');
    }
  }),
  (url) => ({ url }),
);
