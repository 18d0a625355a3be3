import { randomUUID } from 'node:crypto';
import { chmod, mkdtemp, open, rm, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Commands } from '#libs/commands';
import { messageOf, type RunnerDefinition } from '#libs/contracts';
import { expand, MOVED_PREFIX } from '#libs/secrets';

const MOST_BYTES = 64 * 1024 * 1024;
const TOO_MUCH = { ok: false, error: 'it printed more than the limit of 64 MiB' } as const;
const SIZE_POLL_MS = 50;
/** Past its time limit, before a command that ignores SIGTERM is killed. */
const GRACE_MS = 3000;

type Captured = { ok: true; stdout: string } | { ok: false; error: string };

/** Runs a helper command as the runner's own runs. Its stdout comes back unmasked; an error is masked. */
export async function captureCommand(
  commands: Commands,
  definition: RunnerDefinition,
  command: string,
  secrets: ReadonlyMap<string, string>,
  timeoutMs: number,
): Promise<Captured> {
  let folder: string | undefined;
  let file: FileHandle | undefined;
  try {
    folder = await mkdtemp(join(tmpdir(), 'midwatch-stdout-'));
    const path = join(folder, randomUUID());
    file = await open(path, 'wx+', 0o600);
    // Another user may write to it, given its name, which only the command's environment holds.
    if (definition.user !== undefined) await Promise.all([chmod(folder, 0o711), file.chmod(0o622)]);
    const redirected = redirect(definition, command, secrets, path);
    return await run(commands, { ...redirected, max_runtime_seconds: timeoutMs / 1000 }, secrets, file);
  } catch (error) {
    return { ok: false, error: messageOf(error) };
  } finally {
    await file?.close();
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}

/** A command's stdout and stderr share one masked pipe, so `sh` points stdout at a file and becomes the shell. */
function redirect(
  definition: RunnerDefinition,
  command: string,
  secrets: ReadonlyMap<string, string>,
  path: string,
): RunnerDefinition {
  const script = expand(command, (name) => (name.startsWith(MOVED_PREFIX) ? secrets.get(name) : undefined));
  const words = [...(definition.shell ?? 'bash -o pipefail').trim().split(/\s+/), '-c', script];
  return {
    ...definition,
    shell: '/bin/sh',
    entrypoint: `exec ${words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ')} >>"$MIDWATCH_STDOUT"`,
    env: { ...definition.env, MIDWATCH_STDOUT: path },
  };
}

async function run(
  commands: Commands,
  definition: RunnerDefinition,
  secrets: ReadonlyMap<string, string>,
  stdout: FileHandle,
): Promise<Captured> {
  const running = commands.start({
    definition,
    runId: '',
    attempt: 0,
    promptVersion: definition.prompt_version ?? '',
    idempotencyKey: '',
    context: { trigger: null, input: null, parent: null },
    secrets,
    alsoMask: [],
    leaseLeftMs: definition.max_runtime_seconds * 1000 + GRACE_MS,
    onOutput: () => undefined,
    onProgress: () => undefined,
  });
  const isTooLong = async (): Promise<boolean> => (await stdout.stat()).size > MOST_BYTES;
  const poll = setInterval(() => {
    isTooLong().then(
      (tooLong) => tooLong && running.kill(),
      () => running.kill(),
    );
  }, SIZE_POLL_MS);
  const { result } = await running.done;
  clearInterval(poll);
  if (await isTooLong()) return TOO_MUCH;
  if (result.status !== 'succeeded') return { ok: false, error: result.error ?? result.status };
  return { ok: true, stdout: new TextDecoder().decode(await stdout.readFile()) };
}
