import { sendHeartbeat } from '.';
import * as http from './http';

jest.mock('./http', () => ({ ...jest.requireActual('./http'), ask: jest.fn() }));

it.each(['http://outside.invalid/token', 'http://127.0.0.1.outside.invalid/token', 'ftp://localhost/token', 'token'])(
  'refuses %s without connecting, and without repeating it',
  async (url) => {
    const fault = await sendHeartbeat(url);
    expect([fault, http.ask.mock.calls]).toEqual([expect.stringContaining('not an https URL'), []]);
    expect(fault).not.toContain('token');
  },
);
