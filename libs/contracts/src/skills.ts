import type { ByPerson } from './events';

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

/** The newest Sonnet whose price is known. One with no price would be charged the dearest. */
export const DEFAULT_MODEL = 'anthropic/claude-sonnet-5-5';

/** A skill's loop. These are for one attempt. */
export const AGENT_LIMITS = {
  /** The trigger, input and parent, as JSON. Past it: the run fails before any call. */
  contextChars: 1_000_000,
  /** Tokens of one reply. Past it: a repair prompt. */
  outputTokensPerCall: 16_000,
  /** One reply as it is streamed, at a few hundred bytes a token. Past it: it counts as a broken stream. */
  replyBytes: 16 * 1024 * 1024,
  /** One event of that stream. Past it: it counts as a broken stream. */
  replyEventBytes: 1024 * 1024,
  /** Tool calls in one reply. Past it: a repair prompt. */
  toolCallsPerReply: 200,
  /** A tool's result, as the model sees it. Past it: it is cut, and the model is told. */
  resultChars: 40_000,
  /** What is read of an HTTP answer. Past it: the model is told. */
  httpBytes: 1024 * 1024,
  /** Redirects of an HTTP request. Past it: the model is told. */
  redirects: 5,
  /** A query's rows. Past it: the model is told. */
  sqlRows: 500,
  /** A query's answer. Past it: the model is told. */
  sqlBytes: 8 * 1024 * 1024,
  /** An MCP server's answer. Past it: the run fails. */
  mcpBytes: 10 * 1024 * 1024,
  /** An MCP server's tools. Past it: the run fails. */
  mcpTools: 500,
  /** A script's arguments. Past it: a repair prompt. */
  scriptArguments: 100,
  /** A step of the transcript. Past it: it is cut. */
  stepChars: 120_000,
  /** Steps of the transcript. Past it: the transcript is cut, and the run goes on. */
  transcriptSteps: 10_000,
  /** The whole transcript. Past it: the transcript is cut, and the run goes on. */
  transcriptChars: 8_000_000,
} as const;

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
  /** A version of a skill is whole, and runbooks may name it. */
  'skill.published': ByPerson & Skill;
  /** One piece of a version's files, which go ahead of its `skill.published`. `part` counts from 0. */
  'skill.stored': { hash: string; part: number; parts: number; text: string };
}

/** One entry of a transcript. */
export interface Step {
  /** `repair` is a prompt after an unusable reply, and `note` is Midwatch's own: a retry, a fallback, a failure. */
  kind: 'system' | 'user' | 'assistant' | 'tool_call' | 'tool_result' | 'repair' | 'note';
  /** Of a `tool_call`: its arguments, as the model wrote them. */
  text: string;
  model?: string;
  input_tokens?: number;
  output_tokens?: number;
  /** In the provider's own words. */
  stop_reason?: string;
  tool?: string;
  /** Pairs a `tool_call` with its `tool_result`. */
  call_id?: string;
  is_error?: boolean;
}

export interface TranscriptStep extends Step {
  attempt: number;
  /** Counts from 1 in each attempt. */
  step: number;
  at: string;
}

export interface TranscriptQuery {
  /**
   * @asType integer
   * @minimum 1
   * @maximum 1000
   * @default 100
   */
  limit?: number;
  /**
   * The `cursor` or `next_cursor` of the previous reply. Default: the start.
   * @pattern ^[0-9]{1,9}-[0-9]{1,9}$
   */
  cursor?: string;
}

/** A stretch of a run's transcript, oldest first. To follow a run, ask again with `cursor` until it has `ended`. */
export interface Transcript {
  items: TranscriptStep[];
  /** Null unless more is stored already. */
  next_cursor: string | null;
  cursor: string;
  ended: boolean;
}
