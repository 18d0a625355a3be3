import { AGENT_LIMITS } from '#libs/contracts';

const { replyBytes, replyEventBytes } = AGENT_LIMITS;

/** Gives up on a reply that falls silent or never ends. It counts bytes on their way to the SDK, which bounds nothing. */
export class ReplyWatch {
  /** Aborted with the attempt, or with the reason for giving up. */
  readonly signal: AbortSignal;
  private readonly giveUp = new AbortController();
  private readonly silence: NodeJS.Timeout;
  private bytes = 0;
  private bytesAtLastEvent = 0;

  constructor(attempt: AbortSignal, silenceMs: number) {
    this.signal = AbortSignal.any([attempt, this.giveUp.signal]);
    this.silence = setTimeout(() => this.giveUp.abort(`it sent nothing for ${silenceMs / 1000} s`), silenceMs);
  }

  readonly fetch: typeof fetch = async (url, init) => {
    const response = await fetch(url, init);
    const counted = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, controller) => {
        const excess = this.excessAfter(chunk.length);
        if (excess === undefined) return controller.enqueue(chunk);
        this.giveUp.abort(excess);
        controller.error(new Error(excess));
      },
    });
    return response.body ? new Response(response.body.pipeThrough(counted), response) : response;
  };

  /** Called for each event of the stream. */
  heard(): void {
    this.silence.refresh();
    this.bytesAtLastEvent = this.bytes;
  }

  end(): void {
    clearTimeout(this.silence);
  }

  private excessAfter(bytes: number): string | undefined {
    this.bytes += bytes;
    if (this.bytes > replyBytes) return `its reply is over ${replyBytes} bytes`;
    // Both SDKs copy and scan an unfinished event again for each chunk, so a long one stalls the executor.
    const isUnbroken = this.bytes - this.bytesAtLastEvent > replyEventBytes;
    return isUnbroken ? `it sent over ${replyEventBytes} bytes with no whole event` : undefined;
  }
}
