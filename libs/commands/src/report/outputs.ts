// Reads the `output` lines of a report.
import { OUTPUT_LIMITS, storable, type StagedOutput, type Target } from '#libs/contracts';
import { isObject, scalarText } from './values';

/** Collects one attempt's outputs. Whether their targets are declared is decided when the attempt ends. */
export class ReportedOutputs {
  private readonly fresh: StagedOutput[] = [];
  private count = 0;
  private bytes = 0;

  constructor(private readonly mask: (text: string) => string) {}

  /** Gives why the output cannot be taken, if it cannot. Nothing is cut: a shortened draft would pass for a whole one. */
  add(value: unknown): string | undefined {
    if (!isObject(value)) return 'it must be an object with a `target` and a `title`';
    const [target, title, body, key] = [value.target, value.title, value.body ?? '', value.key].map((field) => {
      const text = scalarText(field);
      return text && storable(this.mask(text));
    });
    if (!target) return 'it has no `target`';
    if (!title?.trim()) return 'it has no `title`';
    if (body === undefined) return 'its `body` must be text';
    if (!key && (value.key ?? '') !== '') return 'its `key` must be text or a number';
    const { titleChars, bodyChars, keyChars, perAttempt, bytesPerAttempt } = OUTPUT_LIMITS;
    if (title.length > titleChars) return `its \`title\` is over ${titleChars} characters`;
    if (body.length > bodyChars) return `its \`body\` is over ${bodyChars} characters`;
    if (key && key.length > keyChars) return `its \`key\` is over ${keyChars} characters`;
    if (++this.count > perAttempt) return `an attempt may stage at most ${perAttempt}`;
    this.bytes += Buffer.byteLength(title) + Buffer.byteLength(body);
    if (this.bytes > bytesPerAttempt) return `an attempt may stage at most ${bytesPerAttempt} bytes`;
    this.fresh.push({ target: target.trim().toLowerCase().slice(0, 63) as Target, title, body, key: key || undefined });
    return undefined;
  }

  /** Those since the last call. */
  take(): StagedOutput[] {
    return this.fresh.splice(0);
  }
}
