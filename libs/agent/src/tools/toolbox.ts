import Ajv from 'ajv';
import { AGENT_LIMITS, cut, LIMITS, nestsDeeperThan, storable } from '#libs/contracts';
import { tracer } from '#libs/platform';
import { Declined } from '../failure';
import { argumentsOf, safeName, type ToolCall, type ToolResult, type ToolSpec } from '../models/model';
import type { Tool } from './tool';

/** All the tools of one attempt. A call to any other name goes nowhere. */
export class Toolbox {
  readonly specs: ToolSpec[];
  /** In the order of their first call. */
  readonly used = new Set<string>();
  private readonly tools: Map<string, Tool>;
  private readonly ajv = new Ajv({ meta: false, validateSchema: false, coerceTypes: true });

  constructor(
    tools: Tool[],
    private readonly mask: (text: string) => string,
    private readonly traceparent?: string,
  ) {
    this.tools = new Map(tools.map((tool) => [tool.name, tool]));
    this.specs = tools.map(({ name, description, schema }) => ({ name, description, schema }));
  }

  /** Why a call cannot be made, with its tool if there is one. */
  faultIn(call: ToolCall): { why: string; tools?: ToolSpec[] } | undefined {
    const tool = this.tools.get(call.name);
    if (!tool) return { why: `there is no tool named ${JSON.stringify(cut(call.name, 100))}` };
    const why = this.misfit(tool, argumentsOf(call));
    return why === undefined ? undefined : { why: `the arguments of ${tool.name} ${why}`, tools: [tool] };
  }

  /** Makes a call that has no fault. Its result is masked first and cut after, so no cut leaves half a secret. */
  async call(call: ToolCall): Promise<ToolResult> {
    const tool = this.tools.get(call.name) as Tool<unknown>;
    const input = argumentsOf(call);
    // Checking also turns a number into text, where text is wanted.
    this.misfit(tool, input);
    this.used.add(tool.name);
    const span = tracer()?.child(`execute_tool ${tool.name}`, this.traceparent, {
      attributes: {
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.name': tool.name,
        'gen_ai.tool.call.id': safeName(call.id),
      },
    });
    try {
      const text = this.bounded(await tool.run(input));
      span?.end();
      return { id: call.id, text, isError: false };
    } catch (error) {
      span?.end(error instanceof Declined ? 'declined' : 'failed');
      if (!(error instanceof Declined)) throw error;
      return { id: call.id, text: this.bounded(error.message), isError: true };
    }
  }

  private misfit(tool: Tool, input: object | undefined): string | undefined {
    if (input === undefined) return 'are not a JSON object';
    if (nestsDeeperThan(input, LIMITS.nesting)) return `nest deeper than ${LIMITS.nesting} levels`;
    if (tool.checksItself || this.ajv.validate(tool.schema, input)) return undefined;
    return `do not fit its schema (${this.ajv.errorsText(this.ajv.errors, { dataVar: 'arguments' })})`;
  }

  private bounded(result: string): string {
    const { resultChars, httpBytes } = AGENT_LIMITS;
    const text = this.mask(result.slice(0, httpBytes));
    if (text.length <= resultChars) return storable(text) || '(empty)';
    return `${storable(text.slice(0, resultChars))}\n[Cut here: a result holds at most ${resultChars} characters.]`;
  }
}
