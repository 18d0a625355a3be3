import { AGENT_LIMITS, cut, KEPT_TARGETS, type KeptTarget, type OutputPage } from '#libs/contracts';
import { objectOf, type Tool } from './tool';

const PAGE_ITEMS = 25;
/** Leaves room for the fields beside the bodies. */
const BODIES_CHARS = AGENT_LIMITS.resultChars / 2;

export type ListOutputs = (filter: {
  target: KeptTarget;
  status: 'applied' | 'held' | 'rejected';
  limit: number;
  before?: number;
}) => Promise<OutputPage>;

interface Input {
  target: KeptTarget;
  status?: 'applied' | 'held' | 'rejected';
  limit?: number;
  cursor?: string;
}

export function outputsTool(list: ListOutputs): Tool<Input> {
  return {
    name: 'read_outputs',
    description: 'Lists the items that exist already, newest first. With a lower limit, more of each body is shown.',
    schema: objectOf(
      {
        target: { type: 'string', enum: KEPT_TARGETS },
        status: {
          type: 'string',
          enum: ['applied', 'held', 'rejected'],
          description: 'Default: applied. A held item waits for review.',
        },
        limit: { type: 'integer', minimum: 1, maximum: PAGE_ITEMS },
        cursor: { type: 'string', pattern: '^[0-9]{0,15}$', description: 'The next_cursor of the page before.' },
      },
      ['target'],
    ),
    async run({ target, status = 'applied', limit = PAGE_ITEMS, cursor }) {
      const { items, next_cursor } = await list({ target, status, limit, before: cursor ? Number(cursor) : undefined });
      const shown = items.map(({ key, title, runner, item_status, staged_at, body }) => {
        return { key, title, runner, item_status, staged_at, body: cut(body, Math.floor(BODIES_CHARS / items.length)) };
      });
      return JSON.stringify({ next_cursor, items: shown });
    },
  };
}
