import { wordsOf } from '../words';

const PROCESSOR = /^\s*(paypal|pp|sq|tst|sp|stripe|paddle(\.net)?|fs|sumup|zettle|dri) ?\*/i;
/** What banks and company registers add to a name. */
const FILLER = new Set(
  `the www com net org io co inc llc ltd limited gmbh ag ab bv sa sarl plc corp pos ach sepa debit direct card purchase
   payment recurring autopay subscription bill billing ref invoice lastschrift to`.split(/\s+/),
);
/** A name this long that starts another was cut short by the bank, even in the middle of a word. */
const CUT_CHARS = 10;
const SHORTEST_STEM = 4;

function nameWords(written: string): string[] {
  const words = wordsOf(written.slice(0, 200).replace(PROCESSOR, ''));
  const isReference = (word: string, index: number): boolean => (index === 0 ? /\d{4}/ : /\d/).test(word);
  const kept = words.filter((word) => !FILLER.has(word)).filter((word, index) => !isReference(word, index));
  return kept.length > 0 ? kept : words;
}

/** Gives one key to all the spellings of a vendor: the shortest name in the data that starts them. */
export function vendorKeys(spellings: Iterable<string>): Map<string, string> {
  const names = [...new Set(spellings)].map((written) => ({ written, words: nameWords(written) }));
  const known = new Set(names.map(({ words }) => words.join('')));
  const stemOf = (words: string[]): string => {
    let stem = '';
    for (const word of words) {
      for (let at = 0; at < word.length; at++) {
        stem += word.charAt(at);
        if (stem.length >= (at === word.length - 1 ? SHORTEST_STEM : CUT_CHARS) && known.has(stem)) return stem;
      }
    }
    return stem;
  };
  return new Map(names.map(({ written, words }) => [written, stemOf(words) || written]));
}
