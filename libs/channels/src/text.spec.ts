import fc from 'fast-check';
import { fit } from './text';

const page = (middle) => `AGENT a\nCLASS b\n${middle}\nLOG   http://c\nACK   http://d`;

it('shortens a long line before it drops any', () => {
  expect(fit(page(`SYMPT ${'x'.repeat(999)}\nFIRST look`), 300)).toBe(page(`SYMPT ${'x'.repeat(236)}…\nFIRST look`));
});

it('says how many lines it dropped', () => {
  expect(fit('line\n'.repeat(99) + 'line', 30)).toBe('line\nline\n… and 98 more lines');
});

it('cuts even the lines that a page needs when they alone are too long', () => {
  expect(fit(`AGENT a\nLOG   ${'x'.repeat(99)}`, 20)).toBe('AGENT a\nLOG   xxxxx…');
});

it('fits any text, whole characters and needed lines intact', () => {
  const lines = fc.array(fc.string({ unit: 'binary', maxLength: 400, size: 'max' }), { maxLength: 20 });
  const property = fc.property(lines, fc.integer({ min: 100, max: 3000 }), (middle, limit) => {
    const text = fit(page(middle.join('\r\n')), limit, Buffer.byteLength);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(limit);
    expect(text.isWellFormed()).toBe(true);
    expect(text).toMatch(/^AGENT a\nCLASS b\n[^\r\0]*LOG {3}http:\/\/c\nACK {3}http:\/\/d/);
  });
  fc.assert(property, { seed: 1 });
});
