import fc from 'fast-check';
import { Turns } from './turns';

const [AT_ONCE, WAITING] = [4, 6];

it('keeps each client within its limits and in order, and leaves none waiting in vain', () => {
  const take = fc.record({ client: fc.constantFrom('a', 'b'), weight: fc.integer({ min: 1, max: AT_ONCE }) });
  const holds = fc.property(fc.array(fc.oneof(take, take, fc.nat()), { size: 'medium' }), (steps) => {
    const turns = new Turns(AT_ONCE, WAITING);
    const taken = [];
    const open = (client) => taken.filter((turn) => turn.client === client && !turn.ended);
    const weigh = (client, begun) =>
      open(client).reduce((sum, turn) => sum + (turn.begun === begun ? turn.weight : 0), 0);
    for (const step of steps) {
      if (typeof step !== 'number') {
        const turn = { ...step, begun: false };
        const fits = weigh(turn.client, false) + turn.weight <= WAITING;
        turn.end = turns.take(turn.client, turn.weight, () => (turn.begun = true));
        expect(turn.end !== undefined).toBe(fits);
        if (fits) taken.push(turn);
      } else if (taken.length > 0) {
        Object.assign(taken[step % taken.length], { ended: true }).end();
      }
      for (const client of ['a', 'b']) {
        expect(
          open(client)
            .map(({ begun }) => Number(begun))
            .join(''),
        ).toMatch(/^1*0*$/);
        const room = AT_ONCE - weigh(client, true);
        expect(room).toBeGreaterThanOrEqual(0);
        expect(room).toBeLessThan(open(client).find(({ begun }) => !begun)?.weight ?? Infinity);
      }
    }
  });
  fc.assert(holds, { seed: 1, numRuns: 200 });
});
