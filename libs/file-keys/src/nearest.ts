import { closest, distance } from 'fastest-levenshtein';

function folded(word: string): string {
  return word.slice(0, 64).toLowerCase().replace(/[- ]/g, '_');
}

export function nearest(word: string, choices: readonly string[]): string {
  return closest(folded(word), choices);
}

/** The choice that `word` is, or is a likely slip for. */
export function meant(word: string, choices: readonly string[]): string | undefined {
  const choice = nearest(word, choices);
  return distance(folded(word), choice) <= Math.min(2, Math.floor((choice.length - 1) / 2)) ? choice : undefined;
}
