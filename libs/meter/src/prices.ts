import type { ModelInfo, ModelPrice } from '@pydantic/genai-prices';
import { LRUCache } from 'lru-cache';
import type { Price, Provider } from '#libs/contracts';
import { wholeMicros } from '#libs/runs';
import type { Usage } from './usage';

type Library = typeof import('@pydantic/genai-prices');
type Overrides = Record<string, Price>;

const PROVIDERS: Provider[] = ['anthropic', 'openai'];

/** Dollars for a million tokens, which is micro-dollars for one. `search` is micro-dollars for one search. */
interface Rates extends Required<Price> {
  cache_write_1h: number;
  search: number;
}

export interface Tariff {
  known: boolean;
  contextWindow?: number;
  /** Some models are dearer above a size of input. */
  ratesAt(inputTokens: number): Rates;
}

/** What in a request changes its price. */
export interface Terms {
  service_tier?: string;
  speed?: string;
  audio?: boolean;
}

function ratesIn(price: ModelPrice, inputTokens: number, audio?: boolean): Rates {
  const at = (key: string): number | undefined => {
    const rate = price[key];
    if (typeof rate !== 'object') return rate;
    return Math.max(rate.base, ...rate.tiers.filter(({ start }) => inputTokens > start).map((tier) => tier.price));
  };
  const dearer = (side: string): number => Math.max(at(`${side}_mtok`) ?? 0, (audio && at(`${side}_audio_mtok`)) || 0);
  const input = dearer('input');
  const cache_write = at('cache_write_mtok') ?? input;
  return {
    input,
    output: dearer('output'),
    cache_read: at('cache_read_mtok') ?? input,
    cache_write,
    cache_write_1h: at('cache_write_1h_mtok') ?? cache_write,
    search: (at('web_searches_kcount') ?? 0) * 1000,
  };
}

/** Anthropic charges twice the input price for a cache entry that lasts an hour. */
function ratesOf({ input, output, cache_read = input, cache_write = input }: Price): Rates {
  return { input, output, cache_read, cache_write, cache_write_1h: Math.max(cache_write, input * 2), search: 0 };
}

const pricesOf = ({ prices }: ModelInfo): ModelPrice[] =>
  Array.isArray(prices) ? prices.map((dated) => dated.prices) : [prices];

export function costOf({ tokens, writtenForAnHour, searches }: Usage, tariff: Tariff): number {
  const rates = tariff.ratesAt(tokens.input + tokens.cache_read + tokens.cache_write);
  return wholeMicros(
    tokens.input * rates.input +
      tokens.cache_read * rates.cache_read +
      (tokens.cache_write - writtenForAnHour) * rates.cache_write +
      writtenForAnHour * rates.cache_write_1h +
      tokens.output * rates.output +
      searches * rates.search,
  );
}

/** The prices that the library was published with, under the owner's own. Nothing is fetched. */
export class Prices {
  private readonly tariffs = new LRUCache<string, Tariff>({ max: 100 });
  private readonly overrides: Map<string, Price>;

  constructor(
    private readonly library: Library,
    overrides: Overrides,
  ) {
    this.overrides = new Map(Object.entries(overrides).map(([model, price]) => [model.toLowerCase(), price]));
  }

  /** `model` is `<provider>/<model>`. */
  tariffOf(model: string, terms: Terms = {}): Tariff {
    const key = JSON.stringify([model, terms]);
    const tariff = this.tariffs.get(key) ?? this.lookUp(model.toLowerCase(), terms);
    this.tariffs.set(key, tariff);
    return tariff;
  }

  private lookUp(model: string, { audio, service_tier, speed }: Terms): Tariff {
    const [providerId, ...name] = model.split('/');
    const priceContext = { ...(service_tier && { service_tier }), ...(speed && { speed }) };
    const listed = this.library.calcPrice({}, name.join('/'), { providerId, priceContext });
    const contextWindow = listed?.model.context_window;
    const own = this.overrides.get(model);
    if (own) return { known: true, contextWindow, ratesAt: () => ratesOf(own) };
    if (listed?.model_price.input_mtok !== undefined)
      return { known: true, contextWindow, ratesAt: (tokens) => ratesIn(listed.model_price, tokens, audio) };
    const dearest = this.dearest();
    return { known: false, contextWindow, ratesAt: () => dearest };
  }

  private dearest(): Rates {
    const listed = PROVIDERS.flatMap((providerId) => this.library.findProvider({ providerId })?.models ?? [])
      .flatMap(pricesOf)
      .map((price) => ratesIn(price, Infinity));
    const all = [...listed, ...[...this.overrides.values()].map(ratesOf)];
    const most = (key: keyof Rates): [string, number] => [key, Math.max(...all.map((rates) => rates[key]))];
    return Object.fromEntries((Object.keys(all[0] as Rates) as (keyof Rates)[]).map(most)) as unknown as Rates;
  }
}

export async function loadPrices(overrides: Overrides = {}): Promise<Prices> {
  return new Prices(await import('@pydantic/genai-prices'), overrides);
}
