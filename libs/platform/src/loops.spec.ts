import { Loops, Wakeup } from '.';

const pass = (ms) => jest.advanceTimersByTimeAsync(ms);
const after = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const untilAborted = (signal) => new Promise((resolve) => signal.addEventListener('abort', () => resolve(0)));
const refuse = () => Promise.reject(new Error('refused'));
let logger, loops;

beforeEach(() => {
  jest.useFakeTimers();
  logger = { debug: jest.fn(), info: jest.fn(), error: jest.fn() };
  loops = new Loops(logger);
});
afterEach(() => jest.useRealTimers());

describe('a loop', () => {
  it('steps after each pause, at once when it is woken, and not after it is stopped', async () => {
    const step = jest.fn(async () => 1000);
    const loop = loops.start('clock', step);
    await pass(2500);
    expect(step).toHaveBeenCalledTimes(3);
    loop.wake();
    await pass(0);
    await loops.stop();
    await pass(5000);
    expect(step).toHaveBeenCalledTimes(4);
  });

  it('alarms once, at the third failure, and says when it works again', async () => {
    const step = jest.fn(refuse);
    const loop = loops.start('relay', step);
    await pass(500);
    expect(loop.failure).toBeUndefined();
    await pass(10_000);
    expect(loop.failure).toBe('refused');
    step.mockResolvedValue(1000);
    await pass(500);
    expect(loop.failure).toBeUndefined();
    expect(logger.error.mock.calls).toEqual([['relay is failing, and keeps trying: refused']]);
    expect(logger.info.mock.calls).toEqual([['relay works again']]);
  });

  it('alarms when each step takes a timeout to fail', async () => {
    const loop = loops.start('relay', () => after(5000).then(refuse));
    await pass(60_000);
    expect(loop.failure).toBe('refused');
    expect(logger.error).toHaveBeenCalledTimes(1);
  });

  it('does not alarm when a step fails once an hour', async () => {
    loops.start('relay', () => after(3_600_000).then(refuse));
    await pass(5 * 3_600_000);
    expect(logger.error).not.toHaveBeenCalled();
  });

  it('has recovered once a step keeps running, and that step can be stopped', async () => {
    const step = jest.fn(refuse);
    const loop = loops.start('relay', step);
    await pass(1000);
    expect(loop.failure).toBe('refused');
    step.mockImplementation(untilAborted);
    await pass(2500);
    expect(loop.failure).toBeUndefined();
    await loop.stop();
  });
});

describe('a wakeup', () => {
  it('keeps a wake that came first, for one sleep', async () => {
    const wakeup = new Wakeup();
    wakeup.wake();
    expect(await wakeup.sleep(1000)).toBe(true);
    const second = wakeup.sleep(1000);
    await pass(1000);
    expect(await second).toBe(false);
  });

  it.each([60 * 86_400_000, Infinity])('does not end a sleep of %d ms at once', async (ms) => {
    const wakeup = new Wakeup();
    const sleep = wakeup.sleep(ms);
    await pass(86_400_000);
    wakeup.wake();
    expect(await sleep).toBe(true);
  });
});
