import { OUTPUT_LIMITS, type StagedOutput, type Target } from '#libs/contracts';
import { Declined } from '../failure';
import { objectOf, type Tool } from './tool';

const { titleChars, bodyChars, keyChars, perAttempt, bytesPerAttempt } = OUTPUT_LIMITS;

const SCHEMA = objectOf(
  {
    title: { type: 'string', maxLength: titleChars },
    body: { type: 'string', maxLength: bodyChars, description: 'Markdown.' },
    key: {
      type: 'string',
      maxLength: keyChars,
      description: 'A stable name for the thing itself. An output whose key was applied before is not applied again.',
    },
  },
  ['title', 'body'],
);

type Input = Omit<StagedOutput, 'target'>;

/** What one attempt has staged. It leaves the process only with the attempt's result. */
export class Stage {
  private readonly staged = new Map<string | number, StagedOutput>();
  private bytes = 0;

  constructor(private readonly mask: (text: string) => string) {}

  get outputs(): StagedOutput[] {
    return [...this.staged.values()];
  }

  toolFor(target: Target): Tool<Input> {
    return {
      name: `stage_${target}`,
      description: `Stages one ${target.replaceAll('_', ' ')}. It takes effect only if the run succeeds. Staging a key again replaces it.`,
      schema: SCHEMA,
      run: (input) => this.add(target, input),
    };
  }

  private add(target: Target, input: Input): string {
    const [title, body, key] = [this.mask(input.title), this.mask(input.body), this.mask(input.key ?? '')];
    if (!title.trim()) throw new Declined('Nothing was staged: the title is empty.');
    // The schema counts code points, and the limits count UTF-16 units.
    if (title.length > titleChars || body.length > bodyChars || key.length > keyChars)
      throw new Declined('Nothing was staged: the title, the body or the key is too long.');
    const id = key ? `${target}/${key}` : this.staged.size;
    const replaces = this.staged.has(id);
    const bytes = this.bytes + Buffer.byteLength(title) + Buffer.byteLength(body);
    if ((!replaces && this.staged.size >= perAttempt) || bytes > bytesPerAttempt)
      throw new Declined(
        `Nothing was staged: a run may stage ${perAttempt} outputs, of ${bytesPerAttempt} bytes in all.`,
      );
    this.bytes = bytes;
    this.staged.set(id, { target, title, body, key: key || undefined });
    return replaces ? 'Staged, in place of the earlier one with this key.' : 'Staged.';
  }
}
