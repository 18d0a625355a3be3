import { randomUUID } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { AGENT_LIMITS, cut, type SkillFile } from '#libs/contracts';
import { Declined, Failure } from '../failure';
import { findFile, listOf } from './files';
import type { Programs } from './programs';
import { objectOf, type Tool } from './tool';

const INTERPRETERS: Partial<Record<string, string>> = {
  '.py': 'python3',
  '.sh': 'bash',
  '.js': 'node',
  '.mjs': 'node',
  '.cjs': 'node',
};
/** Of what a script prints, this much of the start and of the end is kept. */
const KEPT_CHARS = AGENT_LIMITS.resultChars / 2 - 200;

export function scriptTool(files: SkillFile[], programs: Programs): Tool<{ path: string; args?: string[] }> {
  const scripts = files.filter(({ path }) => path.startsWith('scripts/'));
  let unpacked: Promise<string> | undefined;
  return {
    name: 'run_script',
    description: `Runs a script of this skill, with no shell, and gives what it prints. Its scripts: ${listOf(scripts)}`,
    schema: objectOf(
      {
        path: { type: 'string' },
        args: { type: 'array', maxItems: AGENT_LIMITS.scriptArguments, items: { type: 'string', maxLength: 30_000 } },
      },
      ['path'],
    ),
    async run({ path, args = [] }) {
      const script = findFile(scripts, path) ?? findFile(scripts, `scripts/${path}`);
      if (!script)
        throw new Declined(`${cut(path, 200)} is not a script of this skill. Its scripts: ${listOf(scripts)}`);
      if (args.some((arg) => arg.includes('\0'))) throw new Declined('An argument cannot hold a NUL character.');
      const interpreter = interpreterOf(script);
      const cwd = await (unpacked ??= unpack(files, programs));
      let [head, tail, chars] = ['', '', 0];
      const onOutput = (text: string): void => {
        const room = KEPT_CHARS - head.length;
        [head, tail, chars] = [
          head + text.slice(0, room),
          (tail + text.slice(room)).slice(-KEPT_CHARS),
          chars + text.length,
        ];
      };
      const argv = [...interpreter, join(cwd, script.path), ...args];
      const { result } = await programs.start({ argv, settings: { cwd }, onOutput }).done;
      const printed = head + (chars > 2 * KEPT_CHARS ? '\n[Its middle is left out.]\n' : '') + tail;
      const { status, failure_class, error, exit_code, http_status, credential } = result;
      if (status === 'succeeded') return printed;
      if (failure_class === 'unknown' && exit_code !== null)
        throw new Declined(`It exited with ${exit_code}.\n${printed}`);
      throw new Failure(failure_class ?? 'unknown', `${script.path}: ${error}`, { http_status, credential });
    },
  };
}

/** Its `#!` line is read here, so it needs no execute bit, and a CRLF after the line does no harm. */
function interpreterOf({ path, content, executable }: SkillFile): string[] {
  const start = new TextDecoder().decode(Buffer.from(content.slice(0, 400), 'base64'));
  const line = /^#!(.+)/.exec(start)?.[1]?.trim() ?? INTERPRETERS[extname(path).toLowerCase()];
  if (line === undefined && !executable) throw new Declined(`${path} is not executable, and has no #! line.`);
  return line?.split(/\s+/) ?? [];
}

async function unpack(files: SkillFile[], programs: Programs): Promise<string> {
  const root = join(await programs.folder(), randomUUID());
  for (const { path, content, executable } of files) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), content, { encoding: 'base64', mode: executable ? 0o755 : 0o644 });
  }
  return root;
}
