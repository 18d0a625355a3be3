import fc from 'fast-check';
import { inert, jsonText, oneLine } from './text';

const pieces = [
  '\x1b',
  '\x9b',
  '\x9d',
  '\x07',
  '\b',
  '\r',
  '\n',
  '\t',
  '\0',
  '\u202e',
  '[',
  ']',
  '2J',
  '0;',
  'é',
  '🙂',
];
const texts = fc.string({ unit: fc.constantFrom(...pieces) });
const check = (property) => fc.assert(fc.property(texts, property), { seed: 1 });

it('leaves no control character in a line', () => {
  check((text) => void expect(oneLine(text)).not.toMatch(/[\p{Cc}\u202e]/u));
});

it('keeps the words and lines of coloured text', () => {
  expect(inert('\x1b[31mred\x1b[0m\r\n\tnaïve 🙂\b')).toBe('red\n\tnaïve 🙂\\u0008');
});

it('writes JSON that has no control character and reads back the same', () => {
  check((text) => {
    expect(jsonText(text)).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(JSON.parse(jsonText(text))).toBe(text);
  });
});
