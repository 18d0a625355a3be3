import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  useInfiniteQuery,
  useQuery,
  type UseQueryResult,
} from '@tanstack/react-query';
import { useEffect, useMemo } from 'react';
import type { Page } from '#libs/contracts';
import { hasStatus, Refused, request, type Query } from './request';

export const SESSION_KEY = ['session'];

function noteLogout(error: Error): void {
  if (hasStatus(error, 401)) queries.setQueryData(SESSION_KEY, null);
}

export const queries: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noteLogout }),
  mutationCache: new MutationCache({ onError: noteLogout }),
  defaultOptions: {
    // A phone that calls itself offline may still reach a Midwatch on its own network.
    mutations: { networkMode: 'always' },
    queries: {
      networkMode: 'always',
      retry: (failures, error) => failures < 2 && !(error instanceof Refused && error.problem.status < 500),
    },
  },
});

export interface Reading {
  query?: Query;
  /** The event types that change the answer, whole or by their start: `run` covers `run.started` and `runner.saved`. */
  follows?: string[];
  /** Only events about this runner or monitor count. */
  subject?: string;
  /** For what changes with no event, such as a heartbeat. */
  everyMs?: number;
  enabled?: boolean;
}

/** One answer of the API, which the feed keeps fresh. With `shared`, each new reader does not ask again. */
export function useApi<Reply>(
  route: string,
  { query, follows, subject, everyMs, enabled, shared }: Reading & { shared?: boolean } = {},
): UseQueryResult<Reply> {
  return useQuery({
    queryKey: [route, query],
    queryFn: ({ signal }) => request<Reply>('GET', route, { query, signal }),
    meta: { follows, subject },
    refetchInterval: everyMs,
    staleTime: shared ? Infinity : 0,
    enabled,
  });
}

export interface List<Item> {
  /** The items so far. */
  data: Item[] | undefined;
  error: Error | null;
  /** Absent once the list is whole. */
  more?: () => void;
}

/** A paged list. With `whole`, it reads on to the end by itself. */
export function useList<Item>(
  route: string,
  { query, follows, subject, everyMs, enabled, whole }: Reading & { whole?: boolean } = {},
): List<Item> {
  const { data, error, hasNextPage, isFetching, fetchNextPage } = useInfiniteQuery({
    queryKey: [route, query, { whole }],
    queryFn: ({ pageParam: cursor, signal }) =>
      request<Page<Item>>('GET', route, { query: { limit: whole ? 1000 : 50, ...query, cursor }, signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next_cursor }) => next_cursor,
    // A changed filter shows the old rows for a moment. Another subject's would mislead.
    placeholderData: (before, earlier) =>
      earlier?.queryKey[0] === route && !subject ? keepPreviousData(before) : undefined,
    meta: { follows, subject },
    refetchInterval: everyMs,
    enabled,
  });
  useEffect(() => {
    if (whole && hasNextPage && !isFetching && !error) void fetchNextPage();
  }, [whole, hasNextPage, isFetching, error, fetchNextPage]);
  const items = useMemo(() => data?.pages.flatMap((page) => page.items), [data]);
  return { data: items, error, more: hasNextPage && !whole ? () => void fetchNextPage() : undefined };
}
