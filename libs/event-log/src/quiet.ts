/** A missed notification goes unnoticed for at most this long. */
const TRUSTED_MS = 15_000;

/** Keeps answers that depend on the log alone for as long as nothing is appended, so that idle polls cost no query. */
export class Quiet {
  private answers = new Map<string, { at: number; answer: Promise<unknown> }>();
  private listening = false;

  /** Something was appended, or may have been. */
  readonly broken = (): void => {
    if (this.answers.size > 0) this.answers = new Map();
  };

  /** Answers are kept only while this process hears of every append. */
  setListening(listening: boolean): void {
    this.listening = listening;
    this.broken();
  }

  keep<T>(question: string, ask: () => Promise<T>): Promise<T> {
    if (!this.listening) return ask();
    const { answers } = this;
    const kept = answers.get(question);
    if (kept && performance.now() - kept.at < TRUSTED_MS) return kept.answer as Promise<T>;
    const answer = ask();
    answers.set(question, { at: performance.now(), answer });
    answer.catch(() => answers.delete(question));
    return answer;
  }
}
