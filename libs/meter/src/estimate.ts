import type { Provider } from '#libs/contracts';
import type { WorstCase } from '#libs/runs';
import { countIn, isJson, objectIn, type Json } from './json';
import type { Tariff, Terms } from './prices';
import type { PaidRoute } from './routes';

/** The figures of the upper estimate. `docs/budgets.md` states them. */
const ESTIMATE = {
  /** The prompt that a provider adds to explain tools, and the definition of each tool that it supplies itself. */
  toolsTokens: 1000,
  suppliedToolTokens: 2000,
  imageTokens: { anthropic: 5000, openai: 50_000 },
  /** For a model whose context window is not known. */
  unseenInputTokens: 1_000_000,
  unlimitedOutputTokens: 128_000,
  leastOutputTokens: 1024,
  /** Providers refuse a limit above the model's own, so one that is added stays modest. */
  addedOutputTokens: 16_384,
} as const;

const IMAGES = ['image', 'image_url', 'input_image', 'computer_screenshot'];
const UNSEEN = ['file', 'input_file', 'item_reference', 'container_upload'];

/** What a request holds beside text. */
interface Survey {
  images: number;
  imageBytes: number;
  /** It names input that the provider holds or unpacks, such as a PDF or a stored conversation. */
  unseen: boolean;
  cachesForAnHour: boolean;
  terms: Terms;
}

const textIn = (value: unknown): string | undefined => (typeof value === 'string' ? value.slice(0, 64) : undefined);

export function survey(body: Json): Survey {
  const terms = { service_tier: textIn(body.service_tier), speed: textIn(body.speed), audio: isJson(body.audio) };
  const unseen = Boolean(body.conversation ?? body.prompt);
  const found = { images: 0, imageBytes: 0, unseen, cachesForAnHour: false, terms };
  // A list, and not recursion, so that no nesting is too deep.
  for (const pending: unknown[] = [body]; pending.length > 0;) {
    const part = pending.pop() as Json;
    const { type, source, image_url } = part;
    if (typeof type === 'string') {
      if (IMAGES.includes(type)) {
        const data = objectIn(source).data ?? objectIn(image_url).url ?? image_url;
        found.images += 1;
        found.imageBytes += typeof data === 'string' ? data.length : 0;
      }
      const isPacked = type === 'document' && isJson(source) && source.type !== 'text' && source.type !== 'content';
      found.unseen ||= isPacked || UNSEEN.includes(type);
      found.cachesForAnHour ||= part.ttl === '1h';
      terms.audio ||= type === 'input_audio';
    }
    for (const inner of Object.values(part)) if (typeof inner === 'object' && inner !== null) pending.push(inner);
  }
  return found;
}

interface Measured {
  provider: Provider;
  route: PaidRoute;
  body: Json;
  bytes: number;
  found: Survey;
  tariff: Tariff;
  /** The tokens of the earlier response that it continues: 0 if none, and undefined if they are not known. */
  earlierTokens: number | undefined;
}

/** No token is shorter than a byte, and the JSON around a message is longer than the tokens that frame it. */
function inputTokens({ provider, body, bytes, found, tariff, earlierTokens }: Measured): number {
  const tools = Array.isArray(body.tools) ? body.tools.map(objectIn) : [];
  const supplied = tools.filter(({ type }) => type !== undefined && type !== 'function' && type !== 'custom');
  const seen =
    bytes -
    found.imageBytes +
    found.images * ESTIMATE.imageTokens[provider] +
    (tools.length > 0 ? ESTIMATE.toolsTokens : 0) +
    supplied.length * ESTIMATE.suppliedToolTokens;
  if (!found.unseen && earlierTokens !== undefined) return seen + earlierTokens;
  return tariff.contextWindow ?? Math.max(seen, ESTIMATE.unseenInputTokens);
}

/** The keys by which this request limits its output. */
const ownLimits = (route: PaidRoute, body: Json): string[] =>
  route.limitKeys.filter((key) => countIn(body[key]) !== undefined);

export function worstCaseOf(measured: Measured): WorstCase {
  const { route, body, found, tariff } = measured;
  const tokens = inputTokens(measured);
  const rates = tariff.ratesAt(tokens);
  const dearest = Math.max(rates.input, rates.cache_read, rates.cache_write);
  const own = ownLimits(route, body).map((key) => body[key] as number);
  const unlimited = route.limitKeys.length === 0 ? 0 : (tariff.contextWindow ?? ESTIMATE.unlimitedOutputTokens);
  const limit = own.length > 0 ? Math.max(...own) : unlimited;
  // Anthropic wants the limit above the thinking budget.
  const thinking = (countIn(objectIn(body.thinking).budget_tokens) ?? 0) + 1;
  return {
    input: tokens * (found.cachesForAnHour ? Math.max(dearest, rates.cache_write_1h) : dearest),
    per_token: rates.output * (route.choices?.(body) ?? 1),
    limit,
    least: Math.min(limit, Math.max(ESTIMATE.leastOutputTokens, thinking)),
  };
}

/** The changes that hold a request to a lower output limit, under the names that it used itself. */
export function lowering(route: PaidRoute, body: Json, limit: number): Json {
  const own = ownLimits(route, body);
  if (own.length === 0) return { [route.limitKeys[0] as string]: Math.min(limit, ESTIMATE.addedOutputTokens) };
  return Object.fromEntries(own.map((key) => [key, Math.min(limit, body[key] as number)]));
}
