import fc from 'fast-check';
import { mask, Masker, matchersFor } from './masker';

/** The rule, the slow way: each run of overlapping secrets becomes one mask. */
function plainly(text, secrets) {
  let masked = '';
  let covered = 0;
  for (let at = 0; at < text.length; at++) {
    const length = Math.max(0, ...secrets.filter((secret) => text.startsWith(secret, at)).map(({ length }) => length));
    if (at >= covered) masked += length > 0 ? '***' : text[at];
    covered = Math.max(covered, at + length);
  }
  return masked;
}

const textOf = (minLength, maxLength) => fc.string({ unit: fc.constantFrom('a', 'b'), minLength, maxLength });
const secretsOf = fc.array(textOf(4, 9), { maxLength: 4 });

it('masks the same under any chunking', () => {
  const same = fc.property(secretsOf, secretsOf, fc.array(textOf(0, 9)), (shared, own, chunks) => {
    const masker = new Masker([...matchersFor(shared), ...matchersFor(own)]);
    const masked = chunks.map((chunk) => masker.write(chunk)).join('') + masker.end();
    expect(masked).toBe(plainly(chunks.join(''), [...shared, ...own]));
  });
  fc.assert(same, { seed: 1, numRuns: 3000 });
});

it('hides any secret, raw and encoded', () => {
  const secretOf = fc.string({ unit: 'binary', minLength: 4 }).filter((secret) => !/[\0«»]/.test(secret));
  const hidden = fc.property(secretOf, (secret) => {
    for (const form of [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)]) {
      const masker = new Masker(matchersFor([secret]));
      expect([...`«${form}»`].map((character) => masker.write(character)).join('')).toBe('«***»');
    }
  });
  fc.assert(hidden, { seed: 1, numRuns: 200 });
});

it('holds back only what may start a secret', () => {
  const masker = new Masker(matchersFor(['hunter2']));
  expect(['a hunt', 'ing hunter2', '!'].map((chunk) => masker.write(chunk))).toEqual(['a ', 'hunting ***', '!']);
});

it.each([
  ['abc', 'abc', 'abc'],
  ['token\n', 'is token.', 'is ***.'],
  ['line number 1\nline number 2', 'line number 1\nline number 2', '***'],
  ['line number 1\nline number 2', '> line number 1\r\n> line number 2\r\n', '> ***\r\n> ***\r\n'],
  ['line number 1\nline number 2', '"line number 1\\nline number 2"', '"***"'],
  ['pä/ss w!', 'p\\u00e4/ss w! p\\u00e4\\/ss w! p%C3%A4/ss%20w%21 p%C3%A4%2Fss+w%21', '*** *** *** ***'],
])('masks %j in %j', (secret, text, expected) => {
  expect(mask(text, matchersFor([secret]))).toBe(expected);
});
