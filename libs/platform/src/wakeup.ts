/** A longer timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Lets one task sleep until another has something for it. A wake that comes first is not lost. */
export class Wakeup {
  private woken = false;
  private sleeper: (() => void) | undefined;

  readonly wake = (): void => {
    this.woken = true;
    this.sleeper?.();
  };

  /** Resolves to true when it was woken, and to false when the time ran out. */
  async sleep(ms: number): Promise<boolean> {
    if (!this.woken) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.sleeper = resolve;
        timer = setTimeout(resolve, Math.min(ms, LONGEST_TIMER_MS));
      });
      clearTimeout(timer);
      this.sleeper = undefined;
    }
    const { woken } = this;
    this.woken = false;
    return woken;
  }
}
