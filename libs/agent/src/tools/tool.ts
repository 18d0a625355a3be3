import type { Retrying } from '../retry';
import type { ToolSpec } from '../models/model';

export interface Tool<Input = never> extends ToolSpec {
  /** Its server checks the arguments, against a schema in whichever dialect it likes. */
  checksItself?: true;
  /** Gives the result. It throws `Declined` to tell the model no, and `Failure` to end the attempt. */
  run(input: Input): string | Promise<string>;
}

/** What tools that reach outside have to hand. */
export interface Outside extends Retrying {
  /** Fills in each `${NAME}`. */
  expand(text: string): string;
  /** What a command of this runner would see under this name. */
  variable(name: string): string | undefined;
  /** The name by which the owner knows the secret that one of these settings refers to. */
  credentialIn(settings: string[]): string | undefined;
}

export function objectOf(properties: Record<string, object>, required: string[]): ToolSpec['schema'] {
  return { type: 'object', properties, required, additionalProperties: false };
}

export function expandAll(values: Record<string, string> | undefined, outside: Outside): Record<string, string> {
  return Object.fromEntries(Object.entries(values ?? {}).map(([name, text]) => [name, outside.expand(text)]));
}
