import fc from 'fast-check';

/** One of some good texts, with up to three slips in it. Most put in one of `pieces`, and the others any character. */
export function slipsOf(texts: string[], pieces: string[]): fc.Arbitrary<string> {
  const added = fc.oneof(
    { weight: 9, arbitrary: fc.constantFrom('', ...pieces) },
    { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 1 }) },
  );
  const slips = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(2), added), { maxLength: 3 });
  return fc.tuple(fc.constantFrom(...texts), slips).map(([text, made]) => {
    const characters = [...text];
    for (const [at, removed, piece] of made) characters.splice(at % (characters.length + 1), removed, piece);
    return characters.join('');
  });
}
