/** The options that every command takes. */
export interface Options {
  data?: string;
  json?: boolean;
}

export interface ListOptions extends Options {
  limit?: number;
}

export const DEFAULT_LIMIT = 100;
