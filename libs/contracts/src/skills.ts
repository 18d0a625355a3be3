import type { ByPerson, OfRun } from './events';

export type Provider = 'anthropic' | 'openai';

/** Exactly one of `command` and `url` is set. */
export interface McpServer {
  /** A program and its arguments, started in the runner's `cwd`. */
  command?: string[];
  env?: Record<string, string>;
  url?: string;
  headers?: Record<string, string>;
  /** The tools of it that may be called. Default: all. */
  only?: string[];
}

export interface HttpHost {
  /** A name or an address, with its port unless that is the scheme's own. */
  host: string;
  /** Default: GET and HEAD. */
  methods?: string[];
  /** Sent to this host alone. The model never sees them. */
  headers?: Record<string, string>;
}

/** What a skill may use, beside its own files. */
export interface Tools {
  http?: HttpHost[];
  sql?: { database?: string; tables: string[] };
  mcp?: Record<string, McpServer>;
  read_outputs?: boolean;
  scripts?: boolean;
}

export interface Guardrails {
  /** Input and output tokens of all its calls. */
  max_tokens: number;
  /** Model calls. */
  max_iterations: number;
}

export const DEFAULT_GUARDRAILS: Guardrails = { max_tokens: 128_000, max_iterations: 10 };

export interface SkillFile {
  /** Inside the skill's folder, with `/` between its parts. */
  path: string;
  /** Its bytes, in base64. */
  content: string;
  executable?: boolean;
}

/** A frozen version of a skill. */
export interface Skill {
  name: string;
  /** Counts from 1. */
  version: number;
  /** Of its files. */
  hash: string;
  description: string;
}

export interface SkillEvents {
  'skill.published': ByPerson & Skill;
  /** One entry of a run's transcript. */
  'run.stepped': OfRun & { attempt: number; step: number };
}
