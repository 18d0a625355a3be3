import type { Fold } from '#libs/contracts';

/** Other systems name event types too, so there may be any number of them. */
const MOST_TYPES = 1000;
const BEYOND_THE_TYPE = new Error('It looks at more than the type.');

function looksFurther(): never {
  throw BEYOND_THE_TYPE;
}

/** `idsOf` is pure. So if it gives no id after a look at the type alone, it never gives one for that type. */
function mayConcern<Event>(fold: Pick<Fold<unknown, Event>, 'idsOf'>, type: string): boolean {
  const blank = new Proxy(
    {},
    { get: (_, key) => (key === 'type' ? type : looksFurther()), has: looksFurther, ownKeys: looksFurther },
  );
  try {
    return fold.idsOf(blank as Event).length > 0;
  } catch {
    return true;
  }
}

/** Gives the few folds that an event of some type may belong to, which spares asking the many others each time. */
export function concernedAmong<Kind extends Pick<Fold<unknown, never>, 'idsOf'>>(
  kinds: readonly Kind[],
): (type: string) => readonly Kind[] {
  const byType = new Map<string, Kind[]>();
  return (type) => {
    let concerned = byType.get(type);
    if (concerned) return concerned;
    if (byType.size >= MOST_TYPES) byType.clear();
    byType.set(type, (concerned = kinds.filter((kind) => mayConcern(kind, type))));
    return concerned;
  };
}
