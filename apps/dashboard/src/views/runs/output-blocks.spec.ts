import fc from 'fast-check';
import { appended } from './output-blocks';

it('keeps all the text in bounded blocks, however it arrives', () => {
  const piece = fc.tuple(fc.constantFrom('a', '😀', 'line\n'), fc.nat(3000)).map(([text, times]) => text.repeat(times));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      const blocks = pieces.reduce(appended, []);
      expect(blocks.join('')).toBe(pieces.join(''));
      expect(blocks.filter((block) => block.length > 4000 || !block.isWellFormed())).toEqual([]);
    }),
    { seed: 6 },
  );
});

it("drops a terminal's escapes and joins CR LF, also when they come in two parts", () => {
  expect(['\u001b[3', '1mred\u001b[0m\r', '\n50%\r100%'].reduce(appended, [])).toEqual(['red\n50%\n100%']);
});
