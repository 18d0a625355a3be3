import { Attendance, createLogger, once, requiredVariable, traceOf, wantsTracing, wholeNumberVariable } from '.';

const setEnv = (env) => jest.replaceProperty(process, 'env', env);
afterEach(() => jest.restoreAllMocks());

describe('a variable', () => {
  const port = (text) => setEnv({ PORT: text }) && wholeNumberVariable('PORT', 80, 0, 100);

  it.each([
    [undefined, 80],
    ['', 80],
    [' ', 80],
    ['0', 0],
    ['100\r', 100],
  ])('of %j is %i', (text, value) => {
    expect(port(text)).toBe(value);
  });

  it.each(['101', '-1', '1.5', '10s'])('of %j is refused, with the range', (text) => {
    expect(() => port(text)).toThrow(`PORT is "${text}". Set it to a whole number from 0 to 100.`);
  });

  it('that is required says what it is for', () => {
    setEnv({ NATS_URL: '' });
    expect(() => requiredVariable('NATS_URL', 'the broker')).toThrow('NATS_URL is not set. Set it to the broker.');
  });
});

describe('the log level', () => {
  const level = async (text) => setEnv({ MIDWATCH_LOG_LEVEL: text }) && (await createLogger()).level;

  it('is read in any letter case, and is info when it is empty', async () => {
    expect([await level('WARN'), await level('')]).toEqual(['warn', 'info']);
  });

  it('is refused with the choices when there is none such', async () => {
    await expect(level('verbose')).rejects.toThrow(/MIDWATCH_LOG_LEVEL is "verbose"\. Set it to one of .*debug/);
  });
});

it('once shares a call, and tries again only after a failure', async () => {
  const make = jest.fn().mockRejectedValueOnce(new Error('away')).mockResolvedValue('link');
  const link = once(make);
  expect(await Promise.allSettled([link(), link()])).toMatchObject([{ status: 'rejected' }, { status: 'rejected' }]);
  expect([await link(), await link()]).toEqual(['link', 'link']);
  expect(make).toHaveBeenCalledTimes(2);
});

describe('a trace', () => {
  const valid = '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01';

  it('is kept when it is valid', () => {
    expect(traceOf(valid)).toBe(valid);
  });

  it.each([`${valid}\n`, valid.toUpperCase(), `00-${'0'.repeat(32)}-b7ad6b7169203331-01`, 7])(
    'is replaced when it is %j',
    (given) => {
      expect(traceOf(given)).toMatch(/^00-[0-9a-f]{32}-[0-9a-f]{16}-00$/);
    },
  );

  it('is new each time, through several refills of the random bytes', () => {
    const traces = Array.from({ length: 2000 }, () => traceOf());
    expect(new Set(traces).size).toBe(2000);
    expect(traces.filter((trace) => traceOf(trace) !== trace)).toEqual([]);
  });
});

it.each([
  [{ PATH: '/bin' }, false],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: ' ' }, false],
  [{ OTEL_SERVICE_NAME: 'ours' }, true],
  [{ OTEL_SERVICE_NAME: 'ours', OTEL_SDK_DISABLED: 'false' }, true],
  [{ OTEL_SERVICE_NAME: 'ours', OTEL_SDK_DISABLED: 'TRUE' }, false],
  [{ OTEL_SERVICE_NAME: 'ours', OTEL_TRACES_EXPORTER: 'none' }, false],
  [{ OTEL_SDK_DISABLED: 'false' }, true],
])('with %j, tracing is %s', (env, wanted) => {
  expect(wantsTracing(env)).toBe(wanted);
});

it('counts attendance from the first look, and afresh only after a break', () => {
  const attendance = new Attendance(5);
  expect([100, 105, 110, 116, 117].map((now) => attendance.look(now))).toEqual([100, 100, 100, 116, 116]);
});
