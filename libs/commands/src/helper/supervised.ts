import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { mask } from '../output/masker';
import type { Matcher } from '../output/matcher';
import { Output } from '../output/output';
import type { Families } from '../processes/families';
import { monotonicNow, type Ending, type Launch, type Order } from '../protocol';
import { Report } from '../report/report';
import { ReportFile } from '../report/report-file';
import type { Channel } from './channel';
import type { AttemptFiles, Files } from './files';
import { explainSpawnError, spawnJob } from './job';
import { Lifetime } from './lifetime';
import { Pipe } from './pipe';

/** Past the head, a running attempt's output is delivered at about this many characters a second. */
const FLOOD_CHARS_PER_SECOND = 512 * 1024;
const LEASE_ENDED: Ending = { status: 'lost', exitCode: null, error: 'killed because its lease was not renewed' };

export interface Shared {
  channel: Channel;
  families: Families;
  files: Files;
}

/** One attempt, inside the helper. */
export class Supervised {
  killAt: number;
  readonly lifetime: Lifetime;
  private readonly id: number;
  private readonly launch: Launch;
  private readonly output: Output;
  private readonly report: Report;
  private timeUpAt = Infinity;
  /** When the output that was delivered past the head is paid for. */
  private floodUntil = 0;
  private pipe?: Pipe;
  private reportFile?: ReportFile;
  private reading?: Promise<void>;

  constructor(
    order: Extract<Order, { type: 'start' }>,
    private readonly matchers: readonly Matcher[],
    private readonly shared: Shared,
  ) {
    ({ id: this.id, launch: this.launch, killAt: this.killAt } = order);
    this.lifetime = new Lifetime(shared.families, order.graceMs);
    this.output = new Output(matchers);
    this.report = new Report(
      (text) => mask(text, matchers),
      (note) => this.output.note(note),
    );
  }

  async run(): Promise<void> {
    this.checkDeadlines();
    const ending = this.lifetime.stopped ?? (await this.runInFolder());
    this.deliver(Infinity);
    this.shared.channel.send({ type: 'ended', id: this.id, ending });
  }

  tick(): void {
    this.checkDeadlines();
    this.pipe?.follow();
    void this.readReport();
    // While the executor does not read, all waits here, where it is bounded.
    if (this.shared.channel.congested) return;
    const now = monotonicNow();
    const chars = this.deliver(now >= this.floodUntil ? 1 : 0);
    if (now >= this.floodUntil) this.floodUntil = now + (1000 * chars) / FLOOD_CHARS_PER_SECOND;
  }

  private checkDeadlines(): void {
    const now = monotonicNow();
    if (now >= this.killAt) this.lifetime.stop(LEASE_ENDED);
    if (now < this.timeUpAt) return;
    const error = `timed out after ${this.launch.maxRuntimeSeconds} s`;
    this.lifetime.stop({ status: 'timed_out', exitCode: null, error });
  }

  private async runInFolder(): Promise<Ending> {
    const { launch, shared } = this;
    let files: AttemptFiles | undefined;
    let watching: Promise<void>;
    try {
      files = shared.files.create(launch.context, launch.account);
      const pipe = (this.pipe = new Pipe(shared.files.takePipe(), (bytes) => this.output.write(bytes)));
      const child = spawnJob(launch, files, pipe);
      if (child.pid === undefined) throw (await once(child, 'error'))[0];
      const family = shared.families.add(child.pid, files.report, pipe.path);
      this.timeUpAt = monotonicNow() + launch.maxRuntimeSeconds * 1000;
      watching = this.lifetime.watch(child, family).then((survivors) => {
        if (survivors.length === 0) return;
        this.report.note(`These processes could not be killed: ${survivors.map(({ pid }) => pid).join(', ')}.`);
      });
    } catch (error) {
      this.closePipe();
      if (files) closeSync(files.reportDescriptor);
      if (files) await shared.files.remove(files);
      return { status: 'failed', exitCode: null, error: mask(explainSpawnError(error, launch), this.matchers) };
    }
    const owner = launch.account?.uid ?? process.getuid?.() ?? 0;
    this.reportFile = new ReportFile(files.report, files.reportDescriptor, owner, this.report);
    await watching;

    this.closePipe();
    this.output.end();
    await this.readReport();
    this.reportFile.close();
    this.reportFile = undefined;
    this.report.endLine();
    await shared.files.remove(files);
    return this.lifetime.ending(this.output.lastLine);
  }

  private closePipe(): void {
    if (this.pipe) this.shared.files.returnPipe(this.pipe.path, this.pipe.close() && !this.launch.account);
    this.pipe = undefined;
  }

  /** Reads to the end of the file, or joins the reading that is under way. */
  private readReport(): Promise<void> | undefined {
    if (!this.reading && this.reportFile?.read()) this.reading = this.readOn();
    return this.reading;
  }

  private async readOn(): Promise<void> {
    do await nextTurn();
    while (this.reportFile?.read());
    this.reading = undefined;
  }

  /** Gives the number of characters that it sent. */
  private deliver(pastHead: number): number {
    const { id, shared } = this;
    const chunks = this.output.take(pastHead);
    for (const chunk of chunks) shared.channel.send({ type: 'output', id, chunk });
    const reported = this.report.take();
    if (reported) shared.channel.send({ type: 'reported', id, reported });
    return chunks.at(-1)?.text.length ?? 0;
  }
}
