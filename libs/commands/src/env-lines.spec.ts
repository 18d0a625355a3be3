import { parse } from 'dotenv';
import fc from 'fast-check';
import { parseEnvLines } from './env-lines';

it.each([
  ['A=abc#123', 'abc#123'],
  ['A=#fff', '#fff'],
  ['A=abc # the key', 'abc'],
  ['A= # none yet', ''],
  ['A="{\\"dir\\": \\"C:\\\\new\\"}"', '{"dir": "C:\\new"}'],
  ["A='C:\\new\\'", 'C:\\new\\'],
  ['A="one\\ntwo\r\nthree" # lines', 'one\ntwo\nthree'],
  ['set -a\n; old\n\texport A = $B ${C}  \nexport A\nset +a', '$B ${C}'],
  ['A=first\rA: last', 'last'],
])('reads %j', (text, A) => expect(parseEnvLines(text)).toEqual({ A }));

it.each([
  ['A=1\nDB PASSWORD=hunter2', 'no NAME=value on line 2'],
  ['A=hun\nter2', 'no NAME=value on line 2'],
  ['\n\nA="hunter2\nB=2', 'does not end its value on line 3'],
  ['A="hunter2\nB="2"', 'does not end its value on line 1'],
  ['A=hunter2\uFFFD', 'not UTF-8 on line 1'],
])('refuses %j, and quotes none of it', (text, words) => {
  expect(() => parseEnvLines(text)).toThrow(words);
  expect(() => parseEnvLines(text)).not.toThrow(/ter2/);
});

it('reads what dotenv reads, where that agrees with a shell', () => {
  const text = (units) => fc.string({ unit: fc.constantFrom(...units) });
  const value = fc.oneof(
    text('a1=$é/: '),
    text('a#=" \n').map((inner) => `'a${inner}a'`),
    text("a#=' \n").map((inner) => `"a${inner}a"`),
  );
  const around = [
    fc.constantFrom('', 'export ', '  ', '# note\n\n'),
    fc.constantFrom('A', 'b_2'),
    fc.constantFrom('=', ' = '),
  ];
  const entry = fc.tuple(...around, value, fc.constantFrom('\n', '\r\n', ' # why\n')).map((parts) => parts.join(''));
  const agrees = fc.property(fc.array(entry), (entries) => {
    const file = entries.join('');
    // It also strips the quotes around an inner line of a value.
    fc.pre(!/^(["']).*\1$/ms.test(file.replace(/a["']( # why)?\r?$/gm, '')));
    expect(parseEnvLines(file)).toEqual(Object.assign({}, ...entries.map((one) => parse(one))));
  });
  fc.assert(agrees, { seed: 1, numRuns: 300 });
});
