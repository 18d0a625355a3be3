export const EXIT = { failed: 1, usage: 64, invalid: 65, unreachable: 69 } as const;

/** Ends a command. Its message says what is wrong and what to do next. */
export class Failure extends Error {
  constructor(
    readonly exitCode: number,
    message: string,
  ) {
    super(message);
  }
}

export const START_IT = 'Start it with `midwatch up`, or check --data and MIDWATCH_URL.';
export const CHECK_THE_URL = 'Check MIDWATCH_URL, and that the gateway runs there. For a local one, pass --data DIR.';
