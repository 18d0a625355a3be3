import { Watch } from './watch';

const watcher = { id: 'p1', label: 'cloud', origin: 'https://m.test', watch: { afterMs: 180, repeatMs: 3600 } };

/** Each poll is its time, whether it got through, and whether the destination is down then. */
async function noticesFor(polls) {
  const tried = [];
  let current;
  const deliver = async ({ type }) => {
    tried.push(`${current[0]} ${type.split('.')[1]}`);
    if (current[2]) throw new Error('down');
  };
  const watch = new Watch(watcher, deliver, { warn() {} });
  for (current of polls)
    await watch.polled(current[1] ? undefined : 'refused', current[0], new AbortController().signal);
  return tried;
}
const [fails, works, rejected] = [(at) => [at, false], (at) => [at, true], (poll) => [...poll, true]];

it('says nothing of a short loss', async () => {
  expect(await noticesFor([fails(0), fails(170), works(180), fails(190), fails(360), works(370)])).toEqual([]);
});

it('tries a notice until it is accepted, and repeats an hour after that', async () => {
  const polls = [fails(0), rejected(fails(180)), fails(190), fails(200), fails(3780), fails(3790)];
  expect(await noticesFor(polls)).toEqual(['180 lost', '190 lost', '3790 lost']);
});

it('tries the notice that contact is back until it is accepted', async () => {
  const polls = [fails(0), fails(180), rejected(works(190)), fails(200), works(210), works(220)];
  expect(await noticesFor(polls)).toEqual(['180 lost', '190 back', '210 back']);
});
