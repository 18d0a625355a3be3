import { messageOf, type RunnerDefinition, type SkillFile } from '#libs/contracts';
import { Failure, toolFailure } from '../failure';
import { fileTool } from './files';
import { httpTool } from './http';
import type { McpConnection } from './mcp';
import { outputsTool, type ListOutputs } from './outputs';
import type { Programs } from './programs';
import { scriptTool } from './scripts';
import { sqlTool } from './sql';
import type { Stage } from './stage';
import type { Outside, Tool } from './tool';

interface Supplies {
  files: SkillFile[];
  stage: Stage;
  programs: Programs;
  outside: Outside;
  listOutputs: ListOutputs;
}

/** Makes the tools that a runbook lists, and holds what they keep open. */
export class Equipment {
  private readonly connections: McpConnection[] = [];

  constructor(private readonly supplies: Supplies) {}

  async open(definition: RunnerDefinition): Promise<Tool[]> {
    const tools = await this.listedBy(definition).catch((error: unknown) => {
      throw error instanceof Failure ? error : toolFailure(messageOf(error));
    });
    // Two names of MCP tools may become one when they are made fit for a provider.
    const taken = new Set<string>();
    return tools.map((tool) => {
      let { name } = tool;
      for (let count = 2; taken.has(name); count++) name = `${tool.name.slice(0, 59)}_${count}`;
      taken.add(name);
      return { ...tool, name };
    });
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.connections.map((connection) => connection.close()));
    await this.supplies.programs.close();
  }

  private async listedBy({ tools: listed = {}, outputs = [], state_store }: RunnerDefinition): Promise<Tool[]> {
    const { files, stage, programs, outside, listOutputs } = this.supplies;
    const targets = new Set(outputs.map(({ target }) => target));
    const tools: Tool[] = [fileTool(files), ...[...targets].map((target) => stage.toolFor(target))];
    if (listed.http?.length) tools.push(httpTool(listed.http, outside));
    if (listed.sql) tools.push(await sqlTool(listed.sql.database ?? state_store ?? '', listed.sql.tables, outside));
    if (listed.read_outputs) tools.push(outputsTool(listOutputs));
    if (listed.scripts) tools.push(scriptTool(files, programs));
    for (const [name, server] of Object.entries(listed.mcp ?? {})) {
      const connection = new (await import('./mcp')).McpConnection(name, server, outside);
      this.connections.push(connection);
      tools.push(...(await connection.open(programs)));
    }
    return tools;
  }
}
