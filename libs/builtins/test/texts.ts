// Generates short texts whose duplicates are known.
import { Random } from './random';

interface Entry {
  text: string;
  /** Entries with one origin are duplicates. */
  origin: number;
}

export function generateTexts(seed: number, count: number): Entry[] {
  const random = new Random(seed);
  const vocabulary = Array.from({ length: 20_000 }, () => random.word(random.between(1, 3)));
  // As in a language, a few words are very common.
  const word = (): string => vocabulary[Math.floor(vocabulary.length ** random.next()) - 1] as string;
  const edited = (words: string[]): string[] => {
    const at = random.between(0, words.length - 1);
    const old = words[at] as string;
    const letter = random.between(0, old.length - 1);
    return random.pick([
      words.with(at, old.slice(0, letter) + random.pick(['', 'e', 'x']) + old.slice(letter + 1)),
      words.toSpliced(at, 1),
      words.toSpliced(at, 0, word()),
      [...words.slice(at), ...words.slice(0, at)],
      words.map((each) => each.toUpperCase()).with(at, `${old},`),
    ]);
  };

  const entries: Entry[] = [];
  for (let origin = 0; entries.length < count; origin += 2) {
    const words = Array.from({ length: random.between(5, 16) }, word);
    entries.push({ text: words.join(' '), origin });
    for (let copies = random.chance(0.1) ? random.between(1, 3) : 0; copies > 0; copies--) {
      let copy = words;
      for (let edits = random.between(1, 3); edits > 0; edits--) copy = edited(copy);
      entries.push({ text: copy.join(' '), origin });
    }
    // A different item that starts with the same words.
    const shared = Math.floor(words.length * (0.4 + random.next() * 0.3));
    if (random.chance(0.1))
      entries.push({ text: words.map((own, at) => (at < shared ? own : word())).join(' '), origin: origin + 1 });
  }
  return random.shuffled(entries.slice(0, count));
}
